import { Channel, ClosedError } from '../../packages/daemon/src/network/channel.ts';
import { polyfillPromise } from '../../packages/daemon/src/network/polyfill.ts';
import { MalformedError } from '../../packages/protocol/src/index.ts';

polyfillPromise();

/** As much of a libp2p stream as a Channel uses, so that a test can say where the bytes are cut. */
class ScriptedStream extends EventTarget {
  status = 'open';
  readStatus = 'readable';
  writeBufferLength = 0;
  sent: Uint8Array[] = [];

  send(bytes: Uint8Array) {
    this.sent.push(bytes.subarray());
  }
  pause() {}
  resume() {}
  abort() {}
}

const unparsed = (maxBytes: number) => ({
  maxBytes,
  encode: (bytes: Uint8Array) => bytes,
  decode: (bytes: Uint8Array) => Buffer.from(bytes),
});

/** What a Channel reads from a stream that delivers `pieces` and then ends. */
export async function framesIn(pieces: Uint8Array[], maxBytes: number) {
  const stream = new ScriptedStream();
  const channel = new Channel(stream as never);
  const frames: Uint8Array[] = [];
  const read = async () => {
    try {
      for (;;) frames.push(await channel.read(unparsed(maxBytes)));
    } catch (error) {
      return error;
    }
  };
  const reading = read();
  for (const data of pieces) {
    stream.dispatchEvent(Object.assign(new Event('message'), { data }));
    await new Promise(setImmediate);
  }
  stream.dispatchEvent(new Event('end'));
  const error = await reading;
  if (!(error instanceof MalformedError || error instanceof ClosedError)) throw error;
  return { frames, isMalformed: error instanceof MalformedError };
}

/** What a Channel sends for `frames`. */
export function framed(frames: Uint8Array[]) {
  const stream = new ScriptedStream();
  const channel = new Channel(stream as never);
  for (const frame of frames) channel.send(unparsed(frame.length), frame);
  return Buffer.concat(stream.sent);
}
