import { errorCode } from '@intertie/common';
import type { FileReply, FileRequest, SiteId } from '@intertie/protocol';
import type { ManifestCache } from '../blobs/manifests.ts';
import { readChunks } from '../io/read-chunks.ts';
import { Compressor } from './compression.ts';
import type { ReadableFiles } from './file-source.ts';
import type { SendMeter } from './send-meter.ts';

type Request<Kind> = Extract<FileRequest, { kind: Kind }>;

/** Answers a peer's requests with the files of an attempt that the peer takes part in, and with no others. */
export class FileServer {
  constructor(
    private readonly access: ReadableFiles,
    private readonly manifests: ManifestCache,
    private readonly onSent?: (peer: SiteId, bytes: number) => void,
    private readonly meter?: SendMeter,
  ) {}

  repliesTo(peer: SiteId, request: FileRequest): AsyncIterable<FileReply> {
    return request.kind === 'get' ? this.#get(peer, request) : this.#tail(peer, request);
  }

  async *#get(peer: SiteId, request: Request<'get'>): AsyncGenerator<FileReply> {
    const readable = this.access.readable(peer, request);
    const compressor = request.acceptsBrotli ? new Compressor() : undefined;
    this.meter?.begin(peer);
    try {
      for (const { hash, offset } of request.wants) {
        const path = await this.#locate(readable, hash);
        if (!path) {
          yield { kind: 'refused', reason: 'the file is no part of that attempt' };
          return;
        }
        compressor?.startFile();
        for await (const data of readChunks(path, offset)) {
          const chunk = compressor ? await compressor.chunkOf(data) : { data };
          this.onSent?.(peer, chunk.data.length);
          this.meter?.count(peer, chunk.data.length);
          yield { kind: 'chunk', ...chunk };
        }
        yield { kind: 'done' };
      }
    } catch (error) {
      yield { kind: 'refused', reason: `its holder cannot read the file (${errorCode(error) ?? 'damaged'})` };
    } finally {
      this.meter?.end(peer);
    }
  }

  async *#tail(peer: SiteId, request: Request<'tail'>): AsyncGenerator<FileReply> {
    const { stream, offset } = request;
    const chunk = stream !== 'unspecified' && (await this.access.tail(peer, request, stream, offset));
    if (!chunk) {
      yield { kind: 'refused', reason: 'no such guest is here' };
      return;
    }
    if (chunk.data.length > 0) yield { kind: 'chunk', data: chunk.data };
    yield { kind: 'done', closed: chunk.closed };
  }

  async #locate(readable: ReturnType<ReadableFiles['readable']>, hash: string): Promise<string | undefined> {
    for (const { blobStore, fileRefs } of readable)
      if (await this.manifests.contains(blobStore, fileRefs, hash)) return blobStore.pathOf(hash);
    return undefined;
  }
}
