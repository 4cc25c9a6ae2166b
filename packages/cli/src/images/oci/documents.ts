// The JSON documents of an image. OCI's and Docker's differ only in media types, so their fields tell them apart.
import { buffer } from 'node:stream/consumers';
import { formatSize, UserError } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { attempt } from 'es-toolkit';
import * as z from 'zod';
import { ByteReader, type Stream } from '../io/byte-reader.ts';
import { DIGEST } from '../io/digests.ts';

const MAX_DOCUMENT_BYTES = 8 * 2 ** 20;

const digest = z.string().regex(DIGEST);
const platform = z.object({ os: z.string(), architecture: z.string(), variant: z.string().optional() });
const words = z.array(z.string()).nullish();

const descriptor = z.object({
  mediaType: z.string().optional(),
  digest,
  size: z.int().min(0),
  platform: platform.nullish(),
  annotations: z.record(z.string(), z.string()).nullish(),
});
export type Descriptor = z.output<typeof descriptor>;

export const imageIndex = z.object({ manifests: z.array(descriptor) });

export const indexOrManifest = z.union([
  imageIndex,
  z.object({ config: descriptor, layers: z.array(descriptor).max(LIMITS.imageLayers) }),
]);

export const imageConfig = platform.extend({
  config: z.object({ Env: words, Entrypoint: words, Cmd: words }).nullish(),
  rootfs: z.object({ diff_ids: z.array(digest) }),
});
export type ImageConfig = z.output<typeof imageConfig>;

/** The manifest.json that `docker save` writes. */
export const savedImages = z.array(
  z.object({ Config: z.string(), RepoTags: words, Layers: z.array(z.string()).max(LIMITS.imageLayers) }),
);

export async function readDocument(stream: Stream): Promise<Buffer> {
  const reader = new ByteReader(stream);
  const content = await buffer(reader.take(MAX_DOCUMENT_BYTES + 1));
  await reader.close();
  if (content.length <= MAX_DOCUMENT_BYTES) return content;
  throw new UserError(
    `A manifest or configuration is over ${formatSize(MAX_DOCUMENT_BYTES)}. Check that the name is that of an image.`,
  );
}

export function parseDocument<Value>(
  content: Buffer | string,
  schema: z.ZodType<Value>,
  what: string,
): Value {
  const [, value] = attempt(() => schema.parse(JSON.parse(content.toString())));
  if (value !== null) return value;
  throw new UserError(
    `Its ${what} is not that of an OCI or Docker image. Check the name, or build the image again.`,
  );
}
