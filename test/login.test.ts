import { once } from 'node:events';
import {
  copyFileSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { Client, endpointOf } from '@intertie/api';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { makeCertificate } from './support/certificates.ts';
import { intertie, scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';
import { newUser } from './support/users.ts';

const net = new Federation();
const certs = mkdtempSync(join(tmpdir(), 'intertie-test-'));
const file = (name) => join(certs, name);
const ca = () => readFileSync(file('ca.pem'), 'utf8');
let [port, url, alice] = [];

beforeAll(async () => {
  makeCertificate(certs, 'ca');
  for (const name of ['first', 'second'])
    makeCertificate(
      certs,
      name,
      '-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE',
    );
  for (const end of ['pem', 'key']) copyFileSync(file(`first.${end}`), file(`live.${end}`));
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  port = probe.address().port;
  probe.close();
  url = `https://127.0.0.1:${port}`;
  const api = `[api]\nlisten = "127.0.0.1:${port}"\ntls_cert = "${file('live.pem')}"\ntls_key = "${file('live.key')}"\n\n`;
  await net.up([1], { edit: (text) => text.replace(/^\[api\][^[]*/m, api) });
  alice = await newUser(net.a, 'alice');
});
afterAll(async () => {
  await net.down();
  rmSync(certs, { recursive: true });
});

/** Someone with a home of their own. */
function person() {
  const home = scratch({ data: 'sent over TLS' });
  const run = (line, env, input) =>
    intertie(line.split(' '), { cwd: home, input, env: { XDG_CONFIG_HOME: home, ...env } });
  return { run, home, saved: join(home, 'intertie/login.json') };
}

test('a login is private, serves every command, yields to the environment, and can be forgotten', async () => {
  const { run, home, saved } = person();
  expect(
    (await run(`login 127.0.0.1:${port} --ca ${file('ca.pem')}`, {}, `${alice.token}\r\n`)).stdout,
  ).toMatch('Logged in to a as alice');
  expect(statSync(saved).mode & 0o777).toBe(0o600);
  expect((await run('run --in data -- cp data copy')).code).toBe(0);
  expect(readFileSync(join(home, 'copy'), 'utf8')).toBe('sent over TLS');

  const bob = {
    INTERTIE_URL: url,
    INTERTIE_TOKEN: (await newUser(net.a, 'bob')).token,
    INTERTIE_CA: file('ca.pem'),
  };
  const ownerWith = async (env) => JSON.parse((await run('submit --json -- true', env)).stdout).owner;
  expect(await Promise.all([{}, bob, { ...bob, INTERTIE_DIR: net.a.dir }].map(ownerWith))).toEqual([
    'alice',
    'bob',
    'admin',
  ]);
  expect((await run('jobs', { INTERTIE_TOKEN: bob.INTERTIE_TOKEN })).stderr).toMatch('needs INTERTIE_URL');

  await run('logout');
  expect((await run('jobs')).stderr).toMatch('No gateway was named');
});

test("the dashboard's link from a site's directory is the one with TLS", async () => {
  expect(await net.ok(['dashboard'])).toMatch(`${url}/#/?code=`);
});

test('a login that fails says why, and saves nothing', async () => {
  const { run, saved } = person();
  const trust = `--ca ${file('ca.pem')}`;
  for (const [line, token, message] of [
    [`login ${url} ${trust}`, 'wrong', 'token is missing or wrong'],
    [`login ${url} ${trust}`, '', 'not a token'],
    [`login ${url}`, alice.token, 'is not trusted [^;]*--ca'],
    [`login ${url} --ca ${file('ca.key')}`, alice.token, 'holds no certificate'],
    [
      `login https://localhost:${port} ${trust}`,
      alice.token,
      'Use the name that the certificate was made for',
    ],
    [`login ${endpointOf(net.a.dir).url.replace('http', 'https')}`, alice.token, 'does not speak TLS'],
  ])
    expect(await run(line, {}, token), line).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(new RegExp(message)),
    });
  expect(existsSync(saved)).toBe(false);
});

test('no token goes over plain http to an address that is not loopback', async () => {
  // This address leads to the test's own gateway, which would answer if it were asked.
  const plain = endpointOf(net.a.dir).url.replace('127.0.0.1', '0.0.0.0');
  const { run } = person();
  const refusal = { code: 2, stderr: expect.stringMatching('must start with https://') };
  expect(await run(`login ${plain}`, {}, alice.token)).toMatchObject(refusal);
  expect(await run('jobs', { INTERTIE_URL: plain, INTERTIE_TOKEN: alice.token })).toMatchObject(refusal);
  await expect(new Client({ url: plain, token: alice.token }).site()).rejects.toThrow(
    'must start with https://',
  );
});

test('a renewed certificate is served without a restart, and half a renewal harms nothing', async () => {
  const served = async () => {
    const socket = connect({ host: '127.0.0.1', port, ca: ca() });
    await once(socket, 'secureConnect');
    const { subject } = socket.getPeerCertificate();
    socket.destroy();
    return subject.CN;
  };
  copyFileSync(file('second.pem'), file('live.pem'));
  await expect.poll(() => readFileSync(join(net.a.dir, 'daemon.log'), 'utf8')).toMatch('is not the key of');
  expect(await served()).toBe('first');
  copyFileSync(file('second.key'), file('live.key'));
  await expect.poll(served).toBe('second');
});

test('a daemon with an unusable certificate does not start', async () => {
  await net.a.stop();
  writeFileSync(file('live.pem'), 'not a certificate');
  expect(await intertie(['daemon', '--dir', net.a.dir])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/live.pem holds no usable certificate.*api.tls_cert/),
  });
});
