import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { setTimeout as sleep } from 'node:timers/promises';
import { generateKeyPair } from '@libp2p/crypto/keys';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Channel } from './channel.ts';
import { createNode, stopNode } from './node.ts';

const PROTOCOL = '/test/1.0.0';
const bytes = { maxBytes: 100, encode: (value) => value, decode: (frame) => [...frame] };

async function startNode() {
  const listen = ['/ip4/127.0.0.1/tcp/0'];
  const node = await createNode(await generateKeyPair('Ed25519'), { listen, announce: [] });
  await node.start();
  onTestFinished(() => stopNode(node));
  return node;
}

/** Both ends of one stream, and the socket beneath the end that dialled. */
async function openStream() {
  const [dialler, listener] = [await startNode(), await startNode()];
  const accepted = Promise.withResolvers();
  await listener.handle(PROTOCOL, (stream) => accepted.resolve(new Channel(stream)));
  const sockets = [];
  const onSocket = ({ socket }) => sockets.push(socket);
  subscribe('net.client.socket', onSocket);
  const stream = await dialler.dialProtocol(listener.getMultiaddrs(), PROTOCOL);
  unsubscribe('net.client.socket', onSocket);
  const [near, far] = [new Channel(stream), await accepted.promise];
  return { dialler, listener, stream, near, far, socket: sockets[0] };
}

// These tests fail if a new version of libp2p is installed without the patches.

test('the messages of one turn leave in one write, and arrive in order', async () => {
  const { near, far, socket } = await openStream();
  const [single, gathered] = [vi.spyOn(socket, '_write'), vi.spyOn(socket, '_writev')];
  for (const value of [1, 2, 3]) near.send(bytes, Uint8Array.of(value));
  await new Promise(process.nextTick);
  expect([single.mock.calls.length, gathered.mock.calls.length]).toEqual([0, 1]);
  expect([await far.read(bytes), await far.read(bytes), await far.read(bytes)]).toEqual([[1], [2], [3]]);
});

test('a message that is sent in the same turn as a graceful close still arrives, in either direction', async () => {
  for (const fromDialler of [true, false]) {
    const { near, far, dialler, listener } = await openStream();
    const [node, sender, receiver] = fromDialler ? [dialler, near, far] : [listener, far, near];
    sender.send(bytes, Uint8Array.of(7));
    await node.getConnections()[0].close();
    expect(await receiver.read(bytes)).toEqual([7]);
  }
});

test("the first answer sets yamux's largest window for that stream", async () => {
  const { stream, near, far } = await openStream();
  near.fitWindow();
  expect(stream.maxStreamWindowSize).toBe(2 ** 20);
  // A round trip this long calls for the largest window.
  await sleep(50);
  far.send(bytes, Uint8Array.of(1));
  await near.read(bytes);
  expect([stream.maxStreamWindowSize, stream.maxReadBufferLength]).toEqual([2 ** 23, 2 ** 24]);
});

test('small messages draw no window update each, and still flow past the end of the first window', async () => {
  const { near, far, socket } = await openStream();
  const message = new Uint8Array(bytes.maxBytes);
  const pass = async (count) => {
    for (let sent = 0; sent < count; sent++) {
      await near.write(bytes, message);
      await far.read(bytes);
    }
    far.send(bytes, Uint8Array.of(1));
    expect(await near.read(bytes)).toEqual([1]);
  };
  await pass(1);
  const before = socket.bytesRead;
  await pass(500);
  // An update takes 30 bytes.
  expect(socket.bytesRead - before).toBeLessThan(50 * 30);
  await pass(3_000);
});
