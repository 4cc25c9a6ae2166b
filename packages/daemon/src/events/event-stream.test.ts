import { PassThrough } from 'node:stream';
import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { EventStream, MAX_BACKLOG_CHARS } from './event-stream.ts';

/** Returns the frames that a reader gets if it reads nothing until `send` has returned. */
async function readLate(send) {
  const out = new PassThrough({ highWaterMark: 1 });
  send(new EventStream(out));
  let text = '';
  out.on('data', (chunk) => {
    text += chunk;
  });
  do await turn();
  while (out.writableNeedDrain);
  return text.replaceAll('event: resync\ndata: {}\n\n', 'resync ');
}

test('a slow reader gets only the latest event on each subject', async () => {
  const text = await readLate((stream) => {
    for (let version = 1; version <= 100_000; version++)
      for (const job of ['a', 'b']) stream.send(job, `${job}${version} `);
    stream.sendHeartbeat();
    stream.sendHeartbeat();
  });
  expect(text).toBe('resync a100000 b100000 :\n\n');
});

test('a reader that falls too far behind gets `resync`, and its backlog stays bounded', async () => {
  const text = await readLate((stream) => {
    for (let job = 0; job < 10_000; job++) stream.send(job, `${job} `.padStart(1_000, '.'));
  });
  expect(text.length).toBeLessThan(MAX_BACKLOG_CHARS + 2_000);
  expect(text).toMatch(/^resync resync \..*\.9999 $/);
});
