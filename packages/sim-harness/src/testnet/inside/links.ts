import { subscribe } from 'node:diagnostics_channel';
import net, { type Socket, type TcpNetConnectOpts } from 'node:net';
import type { LinkConditions } from '../conditions.ts';
import { Tap } from './tap.ts';

/** Each site dials from a loopback address of its own, which is how the other end knows it. */
function addressOf(position: number): string {
  return `127.0.1.${position + 1}`;
}

/**
 * Taps every socket between this site and another, whichever dialled. Sites go by their position.
 * Returns what to call when `conditionsTo` has new answers.
 */
export function tapLinks(
  self: number,
  ports: readonly number[],
  conditionsTo: (peer: number) => LinkConditions,
): () => void {
  const taps = new Set<Tap>();
  const tapped = (socket: Socket, peer: number): Socket => {
    const tap = new Tap(socket, () => conditionsTo(peer));
    taps.add(tap);
    tap.review();
    return socket.once('close', () => taps.delete(tap));
  };

  subscribe('net.server.socket', (message) => {
    const { socket } = message as { socket: Socket };
    const peer = ports.findIndex((_, position) => addressOf(position) === socket.remoteAddress);
    if (peer >= 0 && socket.localPort === ports[self]) tapped(socket, peer);
  });
  net.connect = new Proxy(net.connect, {
    apply: (connect, _this, [options, ...rest]: [TcpNetConnectOpts, ...(() => void)[]]) => {
      const peer = options.host === '127.0.0.1' ? ports.indexOf(Number(options.port)) : -1;
      if (peer < 0) return connect(options, ...rest);
      return tapped(connect({ ...options, localAddress: addressOf(self) }, ...rest), peer);
    },
  });

  return () => {
    for (const tap of taps) tap.review();
  };
}
