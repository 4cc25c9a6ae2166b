// TCP and yamux, tuned for both small messages and large files. pnpm-workspace.yaml lists the options that are patched in.
import { type YamuxStream, yamux } from '@chainsafe/libp2p-yamux';
import type { Stream } from '@libp2p/interface';
import { tcp } from '@libp2p/tcp';

/** If the socket's buffer held less than one chunk of a file, the sender would wait after every part of a chunk. */
const SOCKET_OPTIONS = { noDelay: true, corkWrites: true, highWaterMark: 2 ** 19 };

/** A download moves one flow-control window per round trip. A larger window than the link needs only wastes memory. */
const DOWNLOAD_WINDOW = { bytesPerMs: 200_000, minBytes: 2 ** 20, maxBytes: 2 ** 23 };

export const tcpTransport: ReturnType<typeof tcp> = tcp({
  dialOpts: SOCKET_OPTIONS,
  listenOpts: SOCKET_OPTIONS,
});

export const streamMuxer: ReturnType<typeof yamux> = yamux({
  // Yamux needs its pings only to size its windows. libp2p's own pings detect a dead connection.
  keepAliveInterval: 600_000,
  streamOptions: {
    // Together with the pause in `Channel`, this bounds the memory that the transfer of a large file takes.
    maxStreamWindowSize: DOWNLOAD_WINDOW.minBytes,
    // Updates are sent after a quarter of the initial window, so that the sender always has room left.
    minWindowUpdate: 2 ** 16,
  },
});

/** Yamux's own tuning always ends at the largest window that it is allowed, so the limit must suit the link. */
export function fitWindowToRoundTrip(stream: Stream, roundTripMs: number): void {
  const { bytesPerMs, minBytes, maxBytes } = DOWNLOAD_WINDOW;
  const bytes = Math.min(Math.max(Math.round(roundTripMs * bytesPerMs), minBytes), maxBytes);
  (stream as YamuxStream).maxStreamWindowSize = bytes;
  // This limit is never lowered, because the peer may still be filling an earlier, wider window.
  stream.maxReadBufferLength = Math.max(stream.maxReadBufferLength, 2 * bytes);
}
