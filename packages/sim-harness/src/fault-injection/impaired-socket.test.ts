import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { ImpairedSocket } from './impaired-socket.ts';

async function impairedPair(conditions) {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const far = connect(server.address().port, '127.0.0.1');
  const [[near]] = await Promise.all([once(server, 'connection'), once(far, 'connect')]);
  server.close();
  onTestFinished(() => [near.destroy(), far.destroy()]);
  return { near, far, impaired: new ImpairedSocket(near, () => conditions) };
}

test('a silent cut hides even a reset, until it heals', async () => {
  const conditions = { cut: 'silent', delayMs: 0 };
  const { near, far, impaired } = await impairedPair(conditions);
  const heard = [];
  near.on('data', (chunk) => heard.push(String(chunk))).on('error', ({ code }) => heard.push(code));
  far.write('hello');
  await expect.poll(() => near.bytesRead).toBe(5);
  await once(far.resetAndDestroy(), 'close');
  await new Promise((resolve) => setTimeout(resolve, 50));
  expect([heard, near.destroyed]).toEqual([[], false]);

  conditions.cut = 'none';
  impaired.refresh();
  await expect.poll(() => heard).toEqual(['hello', 'ECONNRESET']);
});

test('a cut socket buffers a bounded amount, and then delivers everything in order', async () => {
  const conditions = { cut: 'silent', delayMs: 5 };
  const { near, far, impaired } = await impairedPair(conditions);
  const sent = Buffer.alloc(40 * 2 ** 20, 'a pattern of 23 letters');
  const received = buffer(near);
  far.end(sent);
  await expect.poll(() => near.bytesRead).toBeGreaterThanOrEqual(16 * 2 ** 20);
  await new Promise((resolve) => setTimeout(resolve, 50));
  expect(near.bytesRead).toBeLessThan(17 * 2 ** 20);

  conditions.cut = 'none';
  impaired.refresh();
  expect((await received).equals(sent)).toBe(true);
});

test('the other end hears of a cut with resets', async () => {
  const { far, impaired } = await impairedPair({ cut: 'reset', delayMs: 0 });
  impaired.refresh();
  expect((await once(far.resume(), 'error'))[0].code).toBe('ECONNRESET');
});
