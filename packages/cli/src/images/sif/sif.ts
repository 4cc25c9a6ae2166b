import { closeSync, createReadStream, openSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { text } from 'node:stream/consumers';
import { formatSize, UserError } from '@intertie/common';
import { TREE_ROOT } from '@intertie/protocol';
import { once } from 'es-toolkit';
import { revalidated, stampOf } from '../../files/file-version.ts';
import { hashOf } from '../../files/hash.ts';
import { Progress } from '../../terminal/progress.ts';
import type { TreeContent } from '../../trees/tree-source.ts';
import { cached, cachedForFile, FORMAT } from '../cache.ts';
import type { Image } from '../image.ts';
import { flatten } from '../layers/flatten.ts';
import type { StreamedChange } from '../layers/layer.ts';
import { checkPlatform, platformName } from '../platform.ts';
import type { RootPartition } from './header.ts';
import { changesOfSquashfs } from './squashfs.ts';
import { type ApptainerFiles, ENV_DIR, MAX_SCRIPT_BYTES, RUNSCRIPT, SHELLS, startupOf } from './startup.ts';

export async function sifImage(path: string, root: RootPartition, platform: string): Promise<Image> {
  const { offset, architecture } = root;
  if (architecture) checkPlatform(platformName({ os: 'linux', architecture }), platform);
  const stamp = (): string => stampOf(revalidated(path, statSync(path, { bigint: true })));
  const firstStamp = stamp();
  const digest = await cachedForFile(path, 'digest', () => digestOfFile(path));
  async function* changes(): AsyncGenerator<StreamedChange> {
    const fd = openSync(path, 'r');
    try {
      yield* changesOfSquashfs(fd, offset);
    } finally {
      closeSync(fd);
    }
    // The files of a newer image must not be remembered under this digest.
    if (stamp() !== firstStamp) throw new UserError('It changed while it was being read. Submit again.');
  }
  const read = once(() => flatten([{ cacheKey: digest, changes }]));
  const files = await cached(`scripts ${digest}`, async () => apptainerFilesOf(await read()));
  return {
    digest,
    tree: { identity: `sif ${FORMAT} ${digest}`, read },
    startup: (own) => startupOf(files, own),
  };
}

async function digestOfFile(path: string): Promise<string> {
  const progress = new Progress('hashing the image', statSync(path).size, formatSize);
  const { hash } = await hashOf(progress.count(createReadStream(path, { highWaterMark: 2 ** 20 })));
  progress.clear();
  return `sha256:${hash}`;
}

async function apptainerFilesOf({ entries, readBlobs }: TreeContent): Promise<ApptainerFiles> {
  const byPath = new Map(entries.map((entry) => [entry.path.slice(TREE_ROOT.length), entry]));
  const envPaths = [...byPath.keys()].filter(
    (path) => posix.dirname(path) === ENV_DIR && path.endsWith('.sh'),
  );
  const hashes = [...envPaths, RUNSCRIPT].flatMap((path) => {
    const content = byPath.get(path)?.content;
    return content && content.bytes <= MAX_SCRIPT_BYTES ? content.hash : [];
  });
  const texts = new Map<string | undefined, string>();
  for await (const { hash, chunks } of readBlobs(new Set(hashes)))
    texts.set(hash, await text(chunks as AsyncIterable<Uint8Array>));
  const textAt = (path: string): string => texts.get(byPath.get(path)?.content?.hash) ?? '';
  return {
    shell: SHELLS.find((path) => byPath.has(path)),
    envScripts: Object.fromEntries(envPaths.map((path) => [posix.basename(path), textAt(path)])),
    runscript: byPath.has(RUNSCRIPT) ? textAt(RUNSCRIPT) : undefined,
  };
}
