// libp2p writes each frame's length, body and tag to the socket apart, and each write wakes the peer.
import { Socket } from 'node:net';
import type { ConnectionProtector } from '@libp2p/interface';
import { tcp } from '@libp2p/tcp';

/** libp2p passes these on to Node. With room for less than a chunk, it would wait after every piece of one. */
const SOCKET_OPTIONS = { noDelay: true, highWaterMark: 2 ** 19 };

export const tcpTransport: ReturnType<typeof tcp> = tcp({
  dialOpts: SOCKET_OPTIONS,
  listenOpts: SOCKET_OPTIONS,
});

/** It protects nothing, but a protector is libp2p's one hook that is given each raw connection. */
export function joinedWrites(): ConnectionProtector {
  return {
    protect: async (connection) => {
      // A relayed connection has no socket of its own.
      if ('socket' in connection && connection.socket instanceof Socket) joinWrites(connection.socket);
      return connection;
    },
  };
}

/** All that one turn writes leaves in one system call, or not at all if that turn also aborts the connection. */
function joinWrites(socket: Socket): void {
  const write = socket.write.bind(socket);
  socket.write = (bytes: Uint8Array): boolean => {
    if (socket.writableCorked === 0) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    return write(bytes);
  };
}
