import {
  type Blob,
  codecs,
  type FileReply,
  type FileRequest,
  type FileSet,
  type ManifestEntry,
  PROTOCOLS,
} from '@intertie/protocol';
import { blobOf } from './file-client.ts';
import { Frames } from './frames.ts';
import type { Node } from './node.ts';
import type { Transcript } from './transcript.ts';

/** Serves the suite's own files, each of which fits one chunk. A case can make it corrupt or delay them. */
export class FileServer {
  /** What an interactive guest reads. */
  stdin = '';
  readonly #contents = new Map<string, Uint8Array>();
  /** The answers that wait for `resume`. This is undefined unless `withhold` has been called. */
  #withheld: (() => void)[] | undefined;

  constructor(
    private readonly node: Node,
    private readonly transcript: Transcript,
  ) {}

  listen(): Promise<void> {
    return this.node.libp2p.handle(PROTOCOLS.files, (stream) => {
      const frames: Frames<FileRequest> = new Frames(stream, {
        codec: codecs.fileRequest,
        onMalformed: this.transcript.recordMalformed,
        onMessage: (request) => {
          const answer = (): void => {
            for (const reply of this.#replies(request)) frames.send(codecs.fileReply, reply);
          };
          if (this.#withheld) this.#withheld.push(answer);
          else answer();
        },
      });
    });
  }

  add(bytes: Uint8Array): Blob {
    const blob = blobOf(bytes);
    this.#contents.set(blob.hash, bytes);
    return blob;
  }

  /** Paths that end in ".sh" are executable. `edit` may change the encoded manifest. */
  addSet(files: Record<string, string>, edit?: (manifest: Uint8Array) => Uint8Array): FileSet {
    const entries = Object.entries(files).map(([path, text]) => ({
      path,
      content: this.add(Buffer.from(text)),
      executable: path.endsWith('.sh'),
    }));
    return this.addManifest(entries, edit);
  }

  addManifest(entries: ManifestEntry[], edit = (manifest: Uint8Array): Uint8Array => manifest): FileSet {
    return { manifest: this.add(edit(codecs.manifest.encode({ entries }))), bytes: bytesOf(entries) };
  }

  /** The entries must be sorted. */
  addTree(entries: ManifestEntry[], edit = (manifest: Uint8Array): Uint8Array => manifest): FileSet {
    const bytes = bytesOf(entries.filter(({ hardLink }) => hardLink === undefined));
    return { manifest: this.add(edit(codecs.treeManifest.encode({ entries }))), bytes };
  }

  /** From now on, whoever asks for this text gets other bytes of the same length. */
  corrupt(text: string): void {
    const bytes = Buffer.from(text);
    this.#contents.set(blobOf(bytes).hash, Buffer.alloc(bytes.length, '?'));
  }

  withhold(): void {
    this.#withheld ??= [];
  }

  resume(): void {
    const answers = this.#withheld ?? [];
    this.#withheld = undefined;
    for (const answer of answers) answer();
  }

  *#replies(request: FileRequest): Generator<FileReply> {
    if (request.kind === 'tail') {
      const isStdin = request.stream === 'stdin';
      yield* replyWith(Buffer.from(isStdin ? this.stdin : '').subarray(request.offset), isStdin);
      return;
    }
    for (const { hash, offset } of request.wants) {
      const bytes = this.#contents.get(hash);
      if (!bytes) {
        yield { kind: 'refused', reason: 'there is no such file' };
        return;
      }
      yield* replyWith(bytes.subarray(offset));
    }
  }
}

function bytesOf(entries: ManifestEntry[]): number {
  return entries.reduce((sum, { content }) => sum + (content?.bytes ?? 0), 0);
}

function* replyWith(data: Uint8Array, closed?: boolean): Generator<FileReply> {
  if (data.length > 0) yield { kind: 'chunk', data };
  yield { kind: 'done', closed };
}
