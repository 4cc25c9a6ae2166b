import { subscribe } from 'node:diagnostics_channel';
import net, { type Socket, type TcpNetConnectOpts } from 'node:net';
import type { LinkConditions } from '../testnet/conditions.ts';
import { ImpairedSocket } from './impaired-socket.ts';

/** Each site dials from a loopback address of its own, which is how the other end knows it. */
function addressOf(position: number): string {
  return `127.0.1.${position + 1}`;
}

/**
 * Impairs every socket between this site and another, whichever dialled. Sites are identified by their position.
 * Returns a function to call whenever the conditions have changed.
 */
export function impairLinks(
  self: number,
  ports: readonly number[],
  conditionsTo: (peer: number) => LinkConditions,
): () => void {
  const sockets = new Set<ImpairedSocket>();
  const impair = (socket: Socket, peer: number): Socket => {
    const impaired = new ImpairedSocket(socket, () => conditionsTo(peer));
    sockets.add(impaired);
    impaired.refresh();
    return socket.once('close', () => sockets.delete(impaired));
  };

  subscribe('net.server.socket', (message) => {
    const { socket } = message as { socket: Socket };
    const peer = ports.findIndex((_, position) => addressOf(position) === socket.remoteAddress);
    if (peer >= 0 && socket.localPort === ports[self]) impair(socket, peer);
  });
  net.connect = new Proxy(net.connect, {
    apply: (connect, _this, [options, ...rest]: [TcpNetConnectOpts, ...(() => void)[]]) => {
      const peer = options.host === '127.0.0.1' ? ports.indexOf(Number(options.port)) : -1;
      if (peer < 0) return connect(options, ...rest);
      return impair(connect({ ...options, localAddress: addressOf(self) }, ...rest), peer);
    },
  });

  return () => {
    for (const impaired of sockets) impaired.refresh();
  };
}
