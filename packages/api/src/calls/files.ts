import { LOG_HEADER } from '../constants.ts';
import type { BlobInfo } from '../schemas/requests.ts';
import type { QuotaInfo, RemovalInfo, RemovalRequest } from '../schemas/storage.ts';
import type { LogInfo, TaskOutputs } from '../schemas/tasks.ts';
import { type Response, readJson } from '../transport.ts';
import { jobPath, withQuery } from './caller.ts';
import { UserCalls } from './users.ts';

/** Bytes in and out: inputs, stdin, outputs and logs. */
export class FileCalls extends UserCalls {
  /** Those of `blobs` that this user has yet to upload. All are kept for the submission that follows. */
  missing(blobs: BlobInfo[], earlierBytes?: number): Promise<BlobInfo[]> {
    return this.json('POST', withQuery('/blobs/missing', { earlierBytes }), { blobs });
  }

  async upload({ hash, bytes }: BlobInfo, content: AsyncIterable<Uint8Array>): Promise<void> {
    await readJson(await this.send('PUT', `/blobs/${hash}`, { body: { bytes, content } }));
  }

  /** Up to 256 files, each of up to 64 KiB. */
  async uploadSmall(files: { hash: string; content: Uint8Array }[]): Promise<void> {
    const blobs = files.map(({ hash, content }) => ({
      hash,
      base64: Buffer.from(content).toString('base64'),
    }));
    await this.json('POST', '/blobs', { blobs });
  }

  /** Adds to an interactive job's stdin, of which `offset` bytes have been sent. Safe to repeat. */
  async sendStdin(id: string, offset: number, bytes: Uint8Array, close = false): Promise<void> {
    const base64 = Buffer.from(bytes).toString('base64');
    await this.json('POST', `${jobPath(id)}/stdin`, { offset, base64, close });
  }

  /** The files of the tasks that have ended, a page at a time. */
  outputs(id: string): AsyncGenerator<TaskOutputs[]> {
    return this.pages(`${jobPath(id)}/outputs`);
  }

  download(id: string, index: number, hash: string): Promise<Response> {
    return this.send('GET', `${jobPath(id)}/tasks/${index}/files/${hash}`);
  }

  /** Up to 256 outputs, each of up to 64 KiB, in the order asked. */
  async downloadSmall(id: string, files: { index: number; hash: string }[]): Promise<Uint8Array[]> {
    const contents: string[] = await this.json('POST', `${jobPath(id)}/files`, { files });
    return contents.map((base64) => Buffer.from(base64, 'base64'));
  }

  /** What `attempt` has printed from `offset` on. */
  async log(
    id: string,
    index: number,
    stream: 'stdout' | 'stderr',
    from: { attempt?: number; offset?: number } = {},
  ): Promise<LogInfo & { content: AsyncIterable<Uint8Array> }> {
    const content = await this.send('GET', withQuery(`${jobPath(id)}/tasks/${index}/logs/${stream}`, from));
    return { ...(JSON.parse(String(content.headers[LOG_HEADER])) as LogInfo), content };
  }

  /** One's own, or everyone's for an administrator. */
  quotas(): Promise<QuotaInfo[]> {
    return this.json('GET', '/quotas');
  }

  remove(removal: RemovalRequest): Promise<RemovalInfo> {
    return this.json('POST', '/removals', removal);
  }

  /** A tar archive. */
  backup(files = true): Promise<Response> {
    return this.send('POST', '/backups', { body: { json: { files } } });
  }
}
