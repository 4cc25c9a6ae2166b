import { codecs, type PeerMessage } from '@intertie/protocol';

const SAMPLE = { first: 200, thenEvery: 1_000 };

/** Encoding every message would take longer than the rest of a run, so sizes come from a sample. */
export class MessageSizes {
  readonly #sizes = new Map<string, { seen: number; bytes: number }>();

  /** There is one sample for each kind of message or, where its bytes matter most, for each shape. */
  bytesOf(message: PeerMessage, byShape: boolean): number {
    const group = byShape ? shapeOf(message) : message.kind;
    const size = this.#sizes.get(group) ?? { seen: 0, bytes: 0 };
    if (size.seen < SAMPLE.first || size.seen % SAMPLE.thenEvery === 0)
      size.bytes = codecs.peerMessage.encode(message).length;
    if (size.seen++ === 0) this.#sizes.set(group, size);
    return size.bytes;
  }
}

/** Gossip messages with the same number of entries have nearly the same size. */
function shapeOf(message: PeerMessage): string {
  if (message.kind === 'advert') return `advert ${message.runtimes.length} ${message.load.gaps.length}`;
  return message.kind === 'ratings' ? `ratings ${message.ratings.length}` : message.kind;
}
