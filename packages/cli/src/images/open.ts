import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../process/errors.ts';
import type { WalkRules } from '../trees/tree-walker.ts';
import { directoryImage } from './directory.ts';
import type { Image } from './image.ts';
import { archivedImage } from './oci/archive.ts';
import { registryImage } from './registry/pull.ts';
import { parseReference } from './registry/reference.ts';
import { findRootPartition } from './sif/header.ts';
import { sifImage } from './sif/sif.ts';

const REGISTRY = 'docker://';
/** A file's content shows what it is, so these spellings of skopeo's and Apptainer's add nothing. */
const TRANSPORT = /^(oci|oci-archive|docker-archive):(\/\/)?/;

/** Opens what the user gave to --image. `skips` is for --leave-out, which applies only to an unpacked image. */
export function openImage(given: string, platform: string, skips?: WalkRules['skips']): Promise<Image> {
  if (given.startsWith(REGISTRY))
    return registryImage(parseReference(given.slice(REGISTRY.length)), platform);
  const { path, tag } = locate(given);
  const stats = statSync(path);
  if (stats.isDirectory()) {
    const isLayout = existsSync(join(path, 'oci-layout'));
    return isLayout || tag ? archivedImage(path, tag, platform) : directoryImage(path, platform, skips);
  }
  if (!stats.isFile())
    throw new UsageError('It is neither a file nor a directory. Save the image to a file first.');
  const root = tag === undefined && findRootPartition(path);
  return root ? sifImage(path, root, platform) : archivedImage(path, tag, platform);
}

/** Splits PATH[:TAG], where both may hold colons. The longest path that exists wins. */
function locate(given: string): { path: string; tag: string | undefined } {
  const parts = (existsSync(given) ? given : given.replace(TRANSPORT, '')).split(':');
  for (let count = parts.length; count > 0; count--) {
    const path = parts.slice(0, count).join(':');
    if (existsSync(path)) return { path, tag: parts.slice(count).join(':') || undefined };
  }
  if (/^(library|oras|shub|https?|docker-daemon):/.test(given))
    throw new UsageError('Only docker:// is pulled. Get this image with apptainer pull, and give the file.');
  const looksLikeFile = TRANSPORT.test(given) || /^[./~]|\.(sif|tar|gz|tgz|zst)$/.test(given);
  const cure = looksLikeFile ? 'Check the path' : `For an image in a registry, write ${REGISTRY}${given}`;
  throw new UsageError(`There is no such file or directory. ${cure}.`);
}
