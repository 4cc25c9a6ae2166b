import { Readable } from 'node:stream';
import { UserError } from '@intertie/common';
import { attempt } from 'es-toolkit';
import { cached } from '../cache.ts';
import type { Image } from '../image.ts';
import type { Stream } from '../io/byte-reader.ts';
import { DIGEST, digestOf, verified } from '../io/digests.ts';
import { readRange, ScratchFile, scratchRoom } from '../io/scratch-file.ts';
import { readDocument } from '../oci/documents.ts';
import { type DocumentReader, imageOf, resolveImage, type StoredLayer } from '../oci/resolve.ts';
import { RegistryClient } from './client.ts';
import type { Reference } from './reference.ts';

/** Resolves the reference to a digest. The layers are pulled only when they are read. */
export async function registryImage(reference: Reference, platform: string): Promise<Image> {
  const client = new RegistryClient(reference);
  const { host, repository, version } = reference;
  const digest = DIGEST.test(version)
    ? version
    : ((await client.digestOfTag(version)) ??
      digestOf(await readDocument(client.download('manifests', version))));
  const read: DocumentReader = async (wanted, kind) => {
    const content = await readDocument(client.download(kind, wanted));
    // This comes first because the digest of such a manifest leaves out its signatures, and would seem wrong.
    if (attempt(() => JSON.parse(content.toString()).schemaVersion)[1] === 1)
      throw new UserError(
        "It is in Docker's old schema 1. Convert it with apptainer pull, or with skopeo copy to oci-archive:FILE, and give the file.",
      );
    return readDocument(verified(Readable.from([content]), wanted, 'A manifest or configuration'));
  };
  const origin = `${host}/${repository}`;
  const resolved = await cached(`registry ${origin} ${digest} ${platform}`, () =>
    resolveImage(read, digest, platform),
  );
  return imageOf(resolved, origin, platform, layerReader(client));
}

/** A layer is read twice, to hash its files and to send them. If $TMPDIR has room, it is downloaded only once. */
function layerReader(client: RegistryClient): (layer: StoredLayer) => Stream {
  const copies = new Map<string, ScratchFile>();
  return async function* ({ location: digest, bytes }) {
    const earlier = copies.get(digest);
    if (earlier) return yield* readRange(earlier.fd);
    let copy = bytes < scratchRoom() ? attempt(() => new ScratchFile())[1] : null;
    let received = 0;
    try {
      for await (const chunk of verified(client.download('blobs', digest), digest, 'A layer')) {
        received += chunk.length;
        if (received > bytes)
          throw new UserError('A layer is larger than its manifest says. Push the image again.');
        if (attempt(() => copy?.append(chunk))[0]) {
          copy?.close();
          copy = null;
        }
        yield chunk;
      }
      if (copy) copies.set(digest, copy);
    } finally {
      if (copies.get(digest) !== copy) copy?.close();
    }
  };
}
