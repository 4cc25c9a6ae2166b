// Yamux answers every frame with a window update, which doubles the packets of a conversation in small messages.
import { yamux } from '@chainsafe/libp2p-yamux';
import type { StreamMuxerFactory } from '@libp2p/interface';

/** With the pause in `Channel`, this is what keeps memory flat while a large file passes. */
const STREAM_WINDOW_BYTES = 2 ** 20;
/** A quarter of the least window, so the sender always has room left. */
const UPDATE_FROM_BYTES = 2 ** 16;
/** Yamux's own pings only size its windows. */
const ROUND_TRIP_EVERY_MS = 600_000;

/** Yamux has no option for this, so it takes these private parts. */
interface YamuxInside {
  _newStream(...details: unknown[]): StreamInside;
}
interface StreamInside {
  recvWindow: number;
  recvWindowCapacity: number;
  sendWindowUpdate(): void;
}

export function muxerFactory(): StreamMuxerFactory {
  const factory = yamux({
    keepAliveInterval: ROUND_TRIP_EVERY_MS,
    streamOptions: { maxStreamWindowSize: STREAM_WINDOW_BYTES },
  })();
  const createMuxer = factory.createStreamMuxer.bind(factory);
  factory.createStreamMuxer = (connection) => {
    const muxer = createMuxer(connection);
    const inside = muxer as unknown as YamuxInside;
    const newStream = inside._newStream.bind(inside);
    inside._newStream = (...details) => withJoinedUpdates(newStream(...details));
    return muxer;
  };
  return factory;
}

function withJoinedUpdates(stream: StreamInside): StreamInside {
  const sendUpdate = stream.sendWindowUpdate.bind(stream);
  // The first update also opens or accepts the stream.
  let isFirst = true;
  stream.sendWindowUpdate = () => {
    if (!isFirst && stream.recvWindow - stream.recvWindowCapacity < UPDATE_FROM_BYTES) return;
    isFirst = false;
    sendUpdate();
  };
  return stream;
}
