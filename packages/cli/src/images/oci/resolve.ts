// Goes from a digest to an image's configuration and layers, wherever its blobs are stored.
import { UserError } from '@intertie/common';
import { minBy, uniq } from 'es-toolkit';
import { FORMAT } from '../cache.ts';
import type { Image } from '../image.ts';
import type { Stream } from '../io/byte-reader.ts';
import { flatten } from '../layers/flatten.ts';
import { tarLayer } from '../layers/tar-layer.ts';
import { checkPlatform, platformName, wrongPlatform } from '../platform.ts';
import {
  type Descriptor,
  type ImageConfig,
  imageConfig,
  indexOrManifest,
  parseDocument,
} from './documents.ts';

const MAX_NESTED_INDEXES = 4;

/** Reads the document with this digest, and checks it. */
export type DocumentReader = (digest: string, kind: 'manifests' | 'blobs') => Promise<Buffer | string>;

export interface StoredLayer {
  /** Its digest or, in a Docker archive, its path. */
  location: string;
  bytes: number;
}

export interface ResolvedImage {
  digest: string;
  config: ImageConfig;
  layers: StoredLayer[];
}

export async function resolveImage(
  read: DocumentReader,
  digest: string,
  platform: string,
): Promise<ResolvedImage> {
  let next = digest;
  for (let depth = 0; depth < MAX_NESTED_INDEXES; depth++) {
    const manifest = parseDocument(await read(next, 'manifests'), indexOrManifest, 'manifest');
    if ('manifests' in manifest) {
      next = chooseManifest(manifest.manifests, platform).digest;
      continue;
    }
    if (manifest.layers.some(({ mediaType }) => mediaType?.endsWith('+encrypted')))
      throw new UserError('The image is encrypted. Decrypt it with skopeo copy --decryption-key.');
    if (manifest.layers.some(({ mediaType }) => mediaType?.includes('.sif.')))
      throw new UserError(
        'It holds a .sif file. Get that with apptainer pull, and give the file to --image.',
      );
    const config = parseDocument(await read(manifest.config.digest, 'blobs'), imageConfig, 'configuration');
    const layers = manifest.layers.map(({ digest, size }) => ({ location: digest, bytes: size }));
    return { digest, config, layers };
  }
  throw new UserError('Its indexes are nested too deeply. Name one manifest by its digest.');
}

/** Of several variants for one platform, such as v1 and v3, the oldest runs at the most sites. */
export function chooseManifest(manifests: Descriptor[], wanted: string): Descriptor {
  const named = manifests.filter(({ platform }) => platform && platformName(platform) === wanted);
  const chosen =
    minBy(named, ({ platform }) => Number(platform?.variant?.slice(1)) || 0) ??
    manifests.find(({ platform }) => !platform);
  if (chosen) return chosen;
  // Docker lists attestations as manifests for the platform "unknown".
  const offered = manifests.flatMap(({ platform }) =>
    platform && platform.os !== 'unknown' ? platformName(platform) : [],
  );
  throw wrongPlatform(uniq(offered), wanted);
}

/**
 * `origin` is the repository or the file that holds the image. What is remembered of a layer serves that origin alone,
 * since a stranger's image could otherwise get the files of a private layer by naming its digest.
 */
export function imageOf(
  { digest, config, layers }: ResolvedImage,
  origin: string,
  platform: string,
  open: (layer: StoredLayer) => Stream,
): Image {
  checkPlatform(platformName(config), platform);
  const diffIds = config.rootfs.diff_ids;
  if (diffIds.length !== layers.length)
    throw new UserError('Its manifest and its configuration list different layers. Build the image again.');
  const tarLayers = layers.map((layer, at) =>
    tarLayer({
      origin,
      name: `layer ${at + 1} of ${layers.length}`,
      diffId: diffIds[at] ?? '',
      bytes: layer.bytes,
      open: () => open(layer),
    }),
  );
  const { Env, Entrypoint, Cmd } = config.config ?? {};
  return {
    digest,
    tree: { identity: `layers ${FORMAT} ${origin} ${diffIds.join()}`, read: () => flatten(tarLayers) },
    startup: () => ({ env: Env ?? [], prefix: [], entrypoint: Entrypoint ?? [], cmd: Cmd ?? [] }),
  };
}
