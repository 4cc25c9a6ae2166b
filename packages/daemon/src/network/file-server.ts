import type { Grant, View } from '@intertie/core';
import { codecs, type FileReply, type FileRequest, type SiteId } from '@intertie/protocol';
import type { Stream } from '@libp2p/interface';
import type { SiteBackend } from '../backends/site-backend.ts';
import { errorCode, readChunks, readPiece } from '../staging/disk.ts';
import type { Manifests } from '../staging/manifests.ts';
import type { Shelves } from '../staging/shelves.ts';
import { Channel } from './channel.ts';
import type { Traffic } from './traffic.ts';

export const STALL_MS = 120_000;

type Request<Kind> = Extract<FileRequest, { kind: Kind }>;

/** Gives a peer the files of an attempt that it has a part in, and no others. */
export class FileServer {
  constructor(
    private readonly view: View,
    private readonly shelves: Shelves,
    private readonly manifests: Manifests,
    private readonly backend: Pick<SiteBackend, 'logPath'>,
    private readonly traffic: Traffic,
  ) {}

  /** Ends only by throwing, when the stream does. */
  async serve(site: SiteId, stream: Stream): Promise<void> {
    const channel = new Channel(stream);
    for (;;) {
      const request = await channel.read(codecs.fileRequest);
      const replies = request.kind === 'get' ? this.#get(site, request) : this.#tail(site, request);
      for await (const reply of replies) await channel.write(codecs.fileReply, reply, STALL_MS);
    }
  }

  async *#get(site: SiteId, { attempt, wants }: Request<'get'>): AsyncGenerator<FileReply> {
    const grants = this.view.grants(site, attempt);
    try {
      for (const { hash, offset } of wants) {
        const path = await this.#locate(grants, hash);
        if (!path) {
          yield { kind: 'refused', reason: 'the file is no part of that attempt' };
          return;
        }
        for await (const data of readChunks(path, offset)) {
          this.traffic.with(site).bytesSent += data.length;
          yield { kind: 'chunk', data };
        }
        yield { kind: 'done' };
      }
    } catch (error) {
      yield { kind: 'refused', reason: `its holder cannot read the file (${errorCode(error) ?? 'damaged'})` };
    }
  }

  async *#tail(site: SiteId, { attempt, stream, offset }: Request<'tail'>): AsyncGenerator<FileReply> {
    const key = this.view.guestKey(site, attempt);
    if (!key || stream === 'unspecified') {
      yield { kind: 'refused', reason: 'no such guest is here' };
      return;
    }
    const data = await readPiece(this.backend.logPath(key, stream), offset);
    if (data.length > 0) yield { kind: 'chunk', data };
    yield { kind: 'done' };
  }

  async #locate(grants: Grant[], hash: string): Promise<string | undefined> {
    for (const grant of grants) {
      const shelf =
        grant.kind === 'inputs' ? this.shelves.inputs(grant.supplier) : this.shelves.spool(grant.key);
      if (await this.manifests.holds(shelf, grant.cargo, hash)) return shelf.pathOf(hash);
    }
    return undefined;
  }
}
