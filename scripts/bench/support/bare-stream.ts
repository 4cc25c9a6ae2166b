// A bare libp2p stream between two processes, from memory to nowhere: the limit for staging.
// Given a number of bytes, it prints the seconds that they took.

import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { noise } from '@chainsafe/libp2p-noise';
import { yamux } from '@chainsafe/libp2p-yamux';
import { tcp } from '@libp2p/tcp';
import { multiaddr } from '@multiformats/multiaddr';
import { createLibp2p } from 'libp2p';
import { polyfillPromise } from '../../../packages/daemon/src/network/polyfill.ts';

const PROTOCOL = '/bare/1.0.0';
const CHUNK = Buffer.alloc(2 ** 18, 1);

polyfillPromise();

const bytes = Number(process.argv[2]);
const node = await createLibp2p({
  addresses: { listen: ['/ip4/127.0.0.1/tcp/0'] },
  transports: [tcp()],
  connectionEncrypters: [noise()],
  streamMuxers: [yamux()],
});

if (process.send) {
  await node.handle(PROTOCOL, async (stream) => {
    for (let sent = 0; sent < bytes; sent += CHUNK.length) {
      stream.send(CHUNK);
      while (stream.writeBufferLength > 0) await once(stream, 'idle');
    }
  });
  process.on('disconnect', () => process.exit());
  process.send(String(node.getMultiaddrs()[0]));
} else {
  const [address] = await once(fork(fileURLToPath(import.meta.url), [`${bytes}`]), 'message');
  const connection = await node.dial(multiaddr(address));
  const [beganMs, stream] = [performance.now(), await connection.newStream(PROTOCOL)];
  let received = 0;
  stream.addEventListener('message', ({ data }) => {
    received += data.byteLength;
    if (received < bytes) return;
    console.log((performance.now() - beganMs) / 1000);
    process.exit();
  });
}
