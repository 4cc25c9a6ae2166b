// An image in an OCI layout, an OCI archive or a Docker archive.
import { realpathSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { UserError } from '@intertie/common';
import { once, uniq } from 'es-toolkit';
import { stampOf } from '../../files/file-version.ts';
import { cachedForFile } from '../cache.ts';
import type { Image } from '../image.ts';
import { DIGEST, digestOf, verified } from '../io/digests.ts';
import { type ArchiveFile, type ArchiveFiles, directoryFiles, tarFiles } from './archive-files.ts';
import {
  type Descriptor,
  imageConfig,
  imageIndex,
  parseDocument,
  readDocument,
  savedImages,
} from './documents.ts';
import { chooseManifest, imageOf, type ResolvedImage, resolveImage } from './resolve.ts';

const NAME_ANNOTATIONS = ['io.containerd.image.name', 'org.opencontainers.image.ref.name'];

/** `tag` chooses among several images. */
export async function archivedImage(path: string, tag: string | undefined, platform: string): Promise<Image> {
  const stats = statSync(path, { bigint: true });
  const isDirectory = stats.isDirectory();
  const files = once(async () => (isDirectory ? directoryFiles(path) : tarFiles(path)));
  const resolve = async (): Promise<ResolvedImage> => resolveArchive(await files(), tag, platform);
  const resolved = await (isDirectory
    ? resolve()
    : cachedForFile(path, `archive ${platform} ${tag ?? ''}`, resolve));
  const origin = `${realpathSync(path)} ${stampOf(stats)}`;
  return imageOf(resolved, origin, platform, async function* ({ location }) {
    const stream = fileAt(await files(), location).open();
    yield* DIGEST.test(location) ? verified(stream, location, 'A layer') : stream;
  });
}

/** Newer Docker archives are OCI archives too. Only those can hold an image for several platforms. */
function resolveArchive(
  files: ArchiveFiles,
  tag: string | undefined,
  platform: string,
): Promise<ResolvedImage> {
  if (files('index.json')) return resolveLayout(files, tag, platform);
  if (files('manifest.json')) return resolveSaved(files, tag);
  throw new UserError(
    'It has no index.json or manifest.json, so it is cut short or is no image. Save the image again or, if this is a root file system, unpack it and give the directory.',
  );
}

async function resolveLayout(
  files: ArchiveFiles,
  tag: string | undefined,
  platform: string,
): Promise<ResolvedImage> {
  const { manifests } = parseDocument(
    await readDocument(fileAt(files, 'index.json').open()),
    imageIndex,
    'index',
  );
  const candidates = chooseByName(manifests, tag, namesOf);
  // Entries that differ only in their platform are one image.
  const isOneImage = candidates.every(
    (each) => each.platform && namesOf(each).join() === namesOf(candidates[0] ?? each).join(),
  );
  if (!isOneImage && uniq(candidates.map(({ digest }) => digest)).length > 1)
    throw severalImages(uniq(candidates.flatMap((each) => namesOf(each).slice(0, 1))));
  const read = (digest: string): Promise<Buffer> =>
    readDocument(verified(fileAt(files, digest).open(), digest, 'A manifest or configuration'));
  return resolveImage(read, chooseManifest(candidates, platform).digest, platform);
}

function namesOf({ annotations }: Descriptor): string[] {
  return NAME_ANNOTATIONS.flatMap((key) => annotations?.[key] ?? []);
}

/** An older Docker archive keeps no manifest, so its digest is that of the configuration: the image's id. */
async function resolveSaved(files: ArchiveFiles, tag: string | undefined): Promise<ResolvedImage> {
  const all = parseDocument(
    await readDocument(fileAt(files, 'manifest.json').open()),
    savedImages,
    'manifest',
  );
  const [image, ...others] = chooseByName(all, tag, ({ RepoTags }) => RepoTags ?? []);
  if (!image || others.length > 0) throw severalImages(all.flatMap(({ RepoTags }) => RepoTags ?? []));
  const stream = fileAt(files, image.Config).open();
  const [hashInName] = /[0-9a-f]{64}/.exec(posix.basename(image.Config)) ?? [];
  const config = await readDocument(
    hashInName ? verified(stream, `sha256:${hashInName}`, 'The configuration') : stream,
  );
  return {
    digest: digestOf(config),
    config: parseDocument(config, imageConfig, 'configuration'),
    layers: image.Layers.map((location) => ({ location, bytes: fileAt(files, location).bytes })),
  };
}

/** "debian:12" and "12" both name "docker.io/library/debian:12". */
function chooseByName<Item>(
  items: Item[],
  tag: string | undefined,
  tagsOf: (item: Item) => string[],
): Item[] {
  const names = uniq(items.flatMap(tagsOf));
  const isWholeName = names.some((name) => name === tag);
  const matches = (name: string): boolean =>
    isWholeName ? name === tag : name.endsWith(`/${tag}`) || name.endsWith(`:${tag}`);
  const chosen = tag === undefined ? items : items.filter((item) => tagsOf(item).some(matches));
  if (chosen.length > 0) return chosen;
  throw new UserError(
    `It has no image${tag ? ` called ${tag}` : ''}. ${names.length > 0 ? `Choose one of ${names.join(', ')}` : 'Save the image again'}.`,
  );
}

function severalImages(names: string[]): UserError {
  const cure = names.length > 1 ? `Add a colon and one of these: ${names.join(', ')}` : 'Save just one';
  return new UserError(`It holds several images. ${cure}.`);
}

function fileAt(files: ArchiveFiles, location: string): ArchiveFile {
  const name = DIGEST.test(location) ? `blobs/${location.replace(':', '/')}` : location;
  const file = files(name);
  if (!file) throw new UserError(`It lacks the file ${name}, so it is incomplete. Save the image again.`);
  return file;
}
