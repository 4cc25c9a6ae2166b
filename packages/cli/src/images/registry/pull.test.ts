import { randomBytes } from 'node:crypto';
import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { copyImage, type Registry, startRegistry } from '../../../../../scripts/support/images.ts';
import { makeCertificate } from '../../../../../test/support/certificates.ts';
import { forward, serve, startTokenServer } from '../testing/servers.ts';
import { freshHome, GO_ARCH, open, sha256, treeOf, writeLayout, writeTar } from '../testing/trees.ts';

/** alice's password is "right:one". */
const HTPASSWD = 'alice:$2y$04$VHLY67LZ.hF7SstGqGFA9exIgPQ1YXhRM4P./i2J91f/0XiRLQQCm';
const MANIFEST_TYPE = 'application/vnd.oci.image.manifest.v1+json';
const FILES = ['/big', '/small'];

describe.skipIf(!inject('imageTools'))('a registry', () => {
  let store = '';
  let registry: Registry;
  let home = '';
  let base: Buffer;
  const tarOf = async (...entries) => readFileSync(await writeTar(join(store, 'layer.tar'), entries));
  const push = (name, layers, { flags, config } = {}) =>
    copyImage(
      writeLayout(join(store, 'layout'), layers, { config }),
      `docker://${registry.host}/${name}`,
      flags,
    );
  const filesOf = async (host, name = 'lab/tool:1') => Object.keys(await treeOf(`docker://${host}/${name}`));
  const write = (path, value) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof value === 'string' ? value : JSON.stringify(value), {
      mode: 0o755,
    });
  };
  const start = async (settings) => {
    const another = await startRegistry(store, settings);
    onTestFinished(another.stop);
    return another.host;
  };
  /** A server in front of the registry, which records each request. */
  const front = async (handle = (asked, reply) => forward(registry.host, asked, reply)) => {
    const requests = [];
    const { host } = await serve((asked, reply) => {
      requests.push(`${asked.method} ${asked.url}`);
      handle(asked, reply);
    });
    return { host, requests };
  };

  beforeAll(async () => {
    store = mkdtempSync(join(tmpdir(), 'intertie-test-'));
    registry = await startRegistry(store);
    base = await tarOf({ name: 'big', content: randomBytes(300_000) });
    for (const name of ['lab/tool:1', 'public/tool:1']) await push(name, [base, await tarOf('small=1')]);
  });
  afterAll(async () => {
    await registry.stop();
    rmSync(store, { recursive: true });
  });
  beforeEach(() => {
    home = freshHome();
  });

  test('gives an image by tag or digest, with the media types of OCI or Docker', async () => {
    const { digest } = await open(`docker://${registry.host}/lab/tool:1`);
    expect(await filesOf(registry.host, `lab/tool@${digest}`)).toEqual(FILES);
    await push('lab/docker', [await tarOf('d=1')], { flags: ['--format=v2s2'] });
    expect(await filesOf(registry.host, 'lab/docker')).toEqual(['/d']);
    await expect(filesOf(registry.host, 'lab/tool:2')).rejects.toThrow('no image lab/tool with the tag 2');
    const wrong = `sha256:${'0'.repeat(64)}`;
    await expect(filesOf(registry.host, `lab/tool@${wrong}`)).rejects.toThrow(`with the digest ${wrong}`);
  });

  test.each([
    ['application/vnd.oci.image.index.v1+json', 'oci'],
    ['application/vnd.docker.distribution.manifest.list.v2+json', 'v2s2'],
  ])('chooses the platform in %s', async (mediaType, format) => {
    const manifests = [];
    for (const [architecture, variant] of [['s390x'], [GO_ARCH, 'v3'], [GO_ARCH]]) {
      const layer = await tarOf(`${architecture}${variant ?? ''}=1`);
      await push('lab/multi:part', [layer], { config: { architecture }, flags: [`--format=${format}`] });
      const accept =
        'application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json';
      const { headers } = await fetch(`http://${registry.host}/v2/lab/multi/manifests/part`, {
        method: 'HEAD',
        headers: { accept },
      });
      manifests.push({
        mediaType: headers.get('content-type'),
        digest: headers.get('docker-content-digest'),
        size: Number(headers.get('content-length')),
        platform: { os: 'linux', architecture, variant },
      });
    }
    const body = JSON.stringify({ schemaVersion: 2, mediaType, manifests });
    await fetch(`http://${registry.host}/v2/lab/multi/manifests/all`, {
      method: 'PUT',
      headers: { 'content-type': mediaType },
      body,
    });
    const given = `docker://${registry.host}/lab/multi:all`;
    expect(Object.keys(await treeOf(given))).toEqual([`/${GO_ARCH}`]);
    expect(Object.keys(await treeOf(given, 'linux-s390x'))).toEqual(['/s390x']);
    await expect(open(given, 'linux-riscv64')).rejects.toThrow(
      `is for linux-s390x, linux-${process.arch}, and`,
    );
  });

  test('is asked once for each layer, once for a known tag, and not for a layer that is known', async () => {
    const { host, requests } = await front();
    await push('lab/moving', [base, await tarOf('small=1')]);
    vi.stubEnv('TMPDIR', mkdtempSync(join(home, 'tmp-')));
    await filesOf(host, 'lab/moving');
    expect(readdirSync(tmpdir())).toEqual([]);
    expect(requests.filter((line) => line.includes('/blobs/'))).toHaveLength(3);
    requests.length = 0;
    await open(`docker://${host}/lab/moving`);
    expect(requests.splice(0)).toEqual(['HEAD /v2/lab/moving/manifests/latest']);

    await push('lab/moving', [base, await tarOf('newer=2')]);
    const { entries } = await (await open(`docker://${host}/lab/moving`)).tree.read();
    expect(entries.map(({ path }) => path)).toEqual(['root', 'root/big', 'root/newer']);
    expect(requests.filter((line) => line.includes('/blobs/'))).toHaveLength(2);
  });

  test('is read twice where there is no room for a copy', async () => {
    vi.stubEnv('TMPDIR', join(home, 'absent'));
    expect(await filesOf(registry.host)).toEqual(FILES);
  });

  test('with passwords takes the login of each tool', async () => {
    write('htpasswd', HTPASSWD);
    const host = await start({ auth: { htpasswd: { realm: 'test', path: join(home, 'htpasswd') } } });
    await expect(filesOf(host)).rejects.toThrow('wants a login');
    write('.docker/config.json', { auths: { [host]: { auth: btoa('alice:wrong') } } });
    await expect(filesOf(host)).rejects.toThrow(`refused the login from ${home}/.docker/config.json`);

    const right = { auth: btoa('alice:right:one') };
    for (const [path, content] of [
      ['.docker/config.json', { auths: { [`https://${host}/v1/`]: right } }],
      ['.apptainer/docker-config.json', { auths: { [host]: right } }],
      ['.config/containers/auth.json', { auths: { [host]: { auth: btoa('a:b') }, [`${host}/lab`]: right } }],
      ['.docker/config.json', { auths: { [host]: {} }, credsStore: 'test' }],
      ['.docker/config.json', { credHelpers: { [host]: 'test' }, credsStore: 'absent' }],
    ]) {
      home = freshHome();
      write(path, content);
      const answer = `[ "$1 $(cat)" = "get ${host}" ] && echo '{"Username":"alice","Secret":"right:one"}'`;
      write('bin/docker-credential-test', `#!/bin/sh\n${answer}`);
      vi.stubEnv('PATH', `${home}/bin:${process.env.PATH}`);
      expect(await filesOf(host), JSON.stringify(content)).toEqual(FILES);
    }
  });

  test('with tokens serves strangers its public images, and users the rest', async () => {
    const host = await start({ auth: await startTokenServer(home) });
    expect(await filesOf(host, 'public/tool:1')).toEqual(FILES);
    await expect(filesOf(host)).rejects.toThrow('wants a login');
    write('.docker/config.json', { auths: { [host]: { identitytoken: 'refresh' } } });
    expect(await filesOf(host)).toEqual(FILES);
    write('.docker/config.json', { auths: { [host]: { auth: btoa('alice:wrong') } } });
    await expect(filesOf(host)).rejects.toThrow('refused the login');
    write('.docker/config.json', { auths: { [host]: { auth: btoa('alice:right:one') } } });
    expect(await filesOf(host)).toEqual(FILES);
  });

  test('gets no login that was not saved for it', async () => {
    const seen = [];
    const { host } = await front((asked, reply) => {
      seen.push(asked.headers.authorization);
      reply.writeHead(401, { 'www-authenticate': 'Basic realm="test"' }).end();
    });
    vi.stubEnv('APPTAINER_DOCKER_USERNAME', 'alice');
    vi.stubEnv('APPTAINER_DOCKER_PASSWORD', 'of another registry');
    write('.docker/config.json', { auths: { [registry.host]: { auth: btoa('alice:right:one') } } });
    await expect(filesOf(host)).rejects.toThrow('wants a login');
    expect(seen).toEqual([undefined]);
  });

  test("gives an image none of the files of another repository's layer that it only names", async () => {
    await filesOf(registry.host);
    await push('public/claims', [await tarOf('own=1')]);
    const url = `http://${registry.host}/v2/public/claims`;
    const headers = { accept: MANIFEST_TYPE, 'content-type': MANIFEST_TYPE };
    const manifest = await (await fetch(`${url}/manifests/latest`, { headers })).json();
    const rootfs = { diff_ids: [`sha256:${sha256(base)}`] };
    const config = JSON.stringify({ os: 'linux', architecture: GO_ARCH, rootfs });
    Object.assign(manifest.config, { digest: `sha256:${sha256(config)}`, size: config.length });
    const upload = (await fetch(`${url}/blobs/uploads/`, { method: 'POST' })).headers.get('location');
    await fetch(`${upload}&digest=${manifest.config.digest}`, { method: 'PUT', body: Buffer.from(config) });
    await fetch(`${url}/manifests/latest`, { method: 'PUT', headers, body: JSON.stringify(manifest) });
    const { tree } = await open(`docker://${registry.host}/public/claims`);
    await expect(tree.read()).rejects.toThrow('does not match its digest');
  });

  test("with an image in Docker's schema 1 has it refused with the way to convert it", async () => {
    const body = JSON.stringify({ schemaVersion: 1, fsLayers: [], signatures: [] });
    // The digest of such a manifest leaves out its signatures, so it is not that of the body.
    const { host } = await front((_, reply) =>
      reply.writeHead(200, { 'docker-content-digest': `sha256:${sha256('unsigned')}` }).end(body),
    );
    await expect(filesOf(host)).rejects.toThrow(/schema 1.*skopeo copy/);
  });

  test('that redirects to another server does not get the token sent there', async () => {
    const guarded = await start({ auth: await startTokenServer(home) });
    const seen = [];
    const storage = await front((asked, reply) => {
      seen.push(asked.headers.authorization);
      forward(registry.host, asked, reply);
    });
    const { host } = await front((asked, reply) => {
      if (!asked.url.includes('/blobs/')) forward(guarded, asked, reply);
      else
        reply
          .writeHead(asked.headers.authorization ? 307 : 400, {
            location: `http://${storage.host}${asked.url}`,
          })
          .end();
    });
    expect(await filesOf(host, 'public/tool:1')).toEqual(FILES);
    expect(seen).toEqual([undefined, undefined, undefined]);
  });

  test.each([true, false])(
    'that is busy and drops connections is asked again (ranges: %s)',
    async (knowsRanges) => {
      const { host, requests } = await front((asked, reply) => {
        if (requests.length % 4 === 1) return reply.writeHead(requests.length === 1 ? 429 : 503).end();
        if (asked.method === 'HEAD') return reply.writeHead(405).end();
        const isResumed = asked.headers.range !== undefined;
        if (!knowsRanges) delete asked.headers.range;
        return forward(registry.host, asked, reply, async (answer) => {
          const body = await buffer(answer);
          if (isResumed || body.length < 100_000) reply.end(body);
          else reply.write(body.subarray(0, 90_000), () => reply.destroy());
        });
      });
      expect(await filesOf(host)).toEqual(FILES);
    },
  );

  test.each([
    ['manifest', (url) => url.includes('/manifests/')],
    ['configuration', (url, body) => url.includes('/blobs/') && body[0] === 0x7b],
    ['layer', (_, body) => body.length > 100_000],
  ])('that changes a %s is found out', async (_, isTarget) => {
    const { host } = await front((asked, reply) =>
      forward(registry.host, asked, reply, async (answer) => {
        const body = await buffer(answer);
        // In a layer this is the time in gzip's header, which only the digest covers.
        if (body.length > 0 && isTarget(asked.url, body)) body[5] ^= 1;
        reply.end(body);
      }),
    );
    await expect(filesOf(host)).rejects.toThrow('does not match its digest');
  });

  test('is reached through a proxy, trusted by a private authority, and never by plain HTTP', async () => {
    makeCertificate(home, 'registry.test', '-addext subjectAltName=DNS:registry.test');
    const [certificate, key] = ['pem', 'key'].map((ending) => join(home, `registry.test.${ending}`));
    const hosts = {
      'registry.test:443': await start({ tls: { certificate, key } }),
      'plain.test:443': registry.host,
    };
    const proxy = await serve();
    proxy.server.on('connect', ({ url }, socket) => {
      const far = connect(Number(hosts[url].split(':')[1]), '127.0.0.1');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      for (const end of [socket, far]) end.on('error', () => undefined);
      socket.pipe(far).pipe(socket);
    });
    vi.stubEnv('https_proxy', proxy.host);

    await expect(filesOf('registry.test')).rejects.toThrow('~/.config/containers/certs.d/registry.test/');
    mkdirSync(join(home, '.config/containers/certs.d/registry.test'), { recursive: true });
    copyFileSync(certificate, join(home, '.config/containers/certs.d/registry.test/ca.crt'));
    expect(await filesOf('registry.test')).toEqual(FILES);
    await expect(filesOf('plain.test')).rejects.toThrow('does not speak HTTPS');
    expect(await filesOf(registry.host)).toEqual(FILES);
  });
});
