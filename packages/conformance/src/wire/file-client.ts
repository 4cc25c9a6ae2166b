import { createHash } from 'node:crypto';
import {
  type AttemptId,
  type Blob,
  codecs,
  type FileReply,
  type FileRequest,
  type FileSet,
  MalformedError,
  type ManifestEntry,
  PROTOCOLS,
} from '@intertie/protocol';
import { must, Violation } from '../verdict.ts';
import type { Waiter } from '../waiter.ts';
import { type Exchange, exchangeOn } from './frames.ts';
import type { Node } from './node.ts';
import type { Transcript } from './transcript.ts';

export function blobOf(bytes: Uint8Array): Blob {
  return { hash: createHash('sha256').update(bytes).digest('hex'), bytes: bytes.length };
}

/** Asks the gateway for files. */
export class FileClient {
  constructor(
    private readonly node: Node,
    private readonly transcript: Transcript,
    private readonly wait: Waiter,
  ) {}

  async open(): Promise<Exchange<FileReply>> {
    const stream = await this.node.openStream(PROTOCOLS.files);
    return exchangeOn(stream, codecs.fileReply, this.transcript.recordMalformed);
  }

  /** Asks for one blob or one piece of a log. Resolves to undefined if the gateway refuses. */
  async ask(request: FileRequest): Promise<Buffer | undefined> {
    const { frames, replies } = await this.open();
    try {
      frames.send(codecs.fileRequest, request);
      const last = (): FileReply | undefined => replies.find(({ kind }) => kind !== 'chunk');
      await this.wait.expect('the end of a file reply', () => last() || !frames.isOpen);
      must(last(), 'it reset a file stream, where it should have answered');
      must(!replies.some((reply) => reply.kind === 'chunk' && reply.brotli), 'it compressed a chunk unasked');
      if (last()?.kind === 'refused') return undefined;
      return Buffer.concat(replies.flatMap((reply) => (reply.kind === 'chunk' ? [reply.data] : [])));
    } finally {
      frames.reset();
    }
  }

  get(attempt: AttemptId, { hash }: Blob, offset = 0): Promise<Buffer | undefined> {
    return this.ask({ kind: 'get', attempt, wants: [{ hash, offset }] });
  }

  /** Reads a blob and checks its hash. An absent blob, which stands for an empty log, reads as empty. */
  async read(attempt: AttemptId, blob: Blob | undefined): Promise<Buffer> {
    if (!blob) return Buffer.alloc(0);
    const bytes = await this.get(attempt, blob);
    must(bytes, 'it refused a file of the attempt');
    const sent = blobOf(bytes);
    must(sent.hash === blob.hash && sent.bytes === blob.bytes, 'it sent bytes that do not match their hash');
    return bytes;
  }

  /** The text of each regular file, by path. */
  async readSet(attempt: AttemptId, set: FileSet | undefined): Promise<Map<string, string>> {
    const files = new Map<string, string>();
    for (const { path, content } of await this.readManifest(attempt, set))
      if (content) files.set(path, String(await this.read(attempt, content)));
    return files;
  }

  async readManifest(attempt: AttemptId, set: FileSet | undefined): Promise<ManifestEntry[]> {
    const manifest = await this.read(attempt, set?.manifest);
    try {
      return codecs.manifest.decode(manifest).entries;
    } catch (error) {
      throw error instanceof MalformedError ? new Violation(`it sent an ${error.message}`) : error;
    }
  }
}
