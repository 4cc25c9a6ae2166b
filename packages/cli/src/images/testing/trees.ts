import { createHash } from 'node:crypto';
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { encodeTree } from '@intertie/files';
import { codecs } from '@intertie/protocol';
import { pack } from 'tar-stream';
import { expect, onTestFinished, vi } from 'vitest';
import { concat } from '../../files/hash.ts';
import { openImage } from '../open.ts';

export const sha256 = (data) => createHash('sha256').update(data).digest('hex');

/** A directory that lasts as long as the test. It is also the user's home, with no cache, login or proxy. */
export function freshHome() {
  const dir = mkdtempSync(join(tmpdir(), 'intertie-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  vi.stubEnv('HOME', dir);
  for (const name of Object.keys(process.env))
    if (/^(XDG_|DOCKER_|REGISTRY_|APPTAINER_|SINGULARITY_|SSL_)|_proxy$/i.test(name))
      vi.stubEnv(name, undefined);
  return dir;
}

/** An entry is "name/", "name=content", "name->target", "name=>first name", or a header of tar-stream's. */
export async function writeTar(path, entries) {
  const tar = pack();
  for (const [at, entry] of entries.entries()) {
    const [, name, sign, rest] = /^(.*?)(?:(->|=>|=)(.*))?$/s.exec(entry);
    const type = { '->': 'symlink', '=>': 'link' }[sign] ?? (name.endsWith('/') ? 'directory' : 'file');
    const short = type === 'file' ? { name, content: rest } : { name, type, linkname: rest };
    const { content, ...header } = typeof entry === 'string' ? short : entry;
    tar.entry({ mtime: new Date(1e12 + 1000 * at), ...header }, content ?? '');
  }
  tar.finalize();
  writeFileSync(path, await buffer(tar));
  return path;
}

/** Writes an OCI layout by hand. A layer is a tar file's bytes, or `{ stored, tar }` if it is compressed. */
export function writeLayout(dir, layers, { config = {} } = {}) {
  mkdirSync(join(dir, 'blobs/sha256'), { recursive: true });
  const add = (mediaType, content) => {
    writeFileSync(join(dir, 'blobs/sha256', sha256(content)), content);
    return {
      mediaType: `application/vnd.oci.image.${mediaType}`,
      digest: `sha256:${sha256(content)}`,
      size: content.length,
    };
  };
  const rootfs = { type: 'layers', diff_ids: layers.map((layer) => `sha256:${sha256(layer.tar ?? layer)}`) };
  const manifest = {
    schemaVersion: 2,
    config: add('config.v1+json', JSON.stringify({ os: 'linux', architecture: GO_ARCH, rootfs, ...config })),
    layers: layers.map((layer) => add('layer.v1.tar', layer.stored ?? layer)),
  };
  const annotations = { 'org.opencontainers.image.ref.name': 'latest' };
  const manifests = [{ ...add('manifest.v1+json', JSON.stringify(manifest)), annotations }];
  writeFileSync(join(dir, 'index.json'), JSON.stringify({ schemaVersion: 2, manifests }));
  writeFileSync(join(dir, 'oci-layout'), '{"imageLayoutVersion":"1.0.0"}');
  return dir;
}

export const GO_ARCH = process.arch === 'x64' ? 'amd64' : process.arch;

export const open = async (given, platform = `linux-${process.arch}`) => openImage(given, platform);

/** Describes each entry of an image's tree, and checks that a peer would take it and that every blob can be read. */
export async function treeOf(given, platform) {
  const { entries, readBlobs } = await (await open(given, platform)).tree.read();
  codecs.treeManifest.decode(encodeTree(entries).manifest);
  const unread = new Set(entries.flatMap(({ content }) => content?.hash ?? []));
  for await (const { hash, chunks } of readBlobs(new Set(unread))) {
    expect(sha256(await concat(chunks))).toBe(hash);
    unread.delete(hash);
  }
  expect([...unread]).toEqual([]);
  return described(
    entries.map(({ path, content, hardLink, ...rest }) => ({
      ...rest,
      path: path.slice('root'.length),
      hash: content?.hash,
      inode: hardLink ?? path,
    })),
  );
}

/** The same for a directory that another tool unpacked. Devices are left out, and modes are made as ours are. */
export function treeOnDisk(root) {
  const walk = (path) => {
    const stats = lstatSync(root + path);
    const mode = (stats.mode & 0o777) | (stats.isDirectory() ? 0o500 : 0o400);
    if (stats.isSymbolicLink()) return [{ path, link: readlinkSync(root + path) }];
    if (stats.isDirectory())
      return [{ path, mode }, ...readdirSync(root + path).flatMap((name) => walk(`${path}/${name}`))];
    if (!stats.isFile()) return [];
    return [
      {
        path,
        mode,
        hash: sha256(readFileSync(root + path)),
        inode: stats.ino,
        mtimeUs: stats.mtimeMs * 1000,
      },
    ];
  };
  return described(walk(''));
}

function described(entries) {
  const firstNames = new Map();
  const describe = ({ path, link, mode, hash, inode, mtimeUs }) => {
    if (link !== undefined) return `-> ${link}`;
    if (!hash) return `directory ${mode.toString(8)}`;
    if (!firstNames.has(inode)) firstNames.set(inode, path);
    return `${firstNames.get(inode)} ${mode.toString(8)} ${Math.floor(mtimeUs / 1e6)} ${hash.slice(0, 12)}`;
  };
  const sorted = entries.filter(({ path }) => path).sort((a, b) => (a.path < b.path ? -1 : 1));
  return Object.fromEntries(sorted.map((entry) => [entry.path, describe(entry)]));
}
