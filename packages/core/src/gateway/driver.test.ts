import { expect, test } from 'vitest';
import { Driver } from './driver.ts';

/** A gateway whose every batch has one write and one message, and a store that waits to be told. */
function driven() {
  const [log, deferred, writing] = [[], [], []];
  const batch = { writes: [{}], effects: [{ kind: 'send' }] };
  const driver = new Driver(
    { advanceTo() {}, handle() {}, takeBatch: () => batch },
    {
      clock: { now() {}, wakeAt() {}, defer: (action) => deferred.push(action) },
      store: { write: (_, done) => writing.push(done) },
      network: { send: () => log.push('sent') },
      halted: () => log.push('halted'),
    },
  );
  const request = () =>
    driver.request(
      () => {},
      ({ kind }) => log.push(kind),
    );
  return { log, request, writing, flush: () => deferred.shift()() };
}

test('nothing is released before its batch is stored, and what comes meanwhile shares the next', () => {
  const { log, request, writing, flush } = driven();
  request();
  flush();
  request();
  request();
  expect([log, writing.length]).toEqual([[], 1]);
  writing.shift()();
  expect(log.splice(0)).toEqual(['stored', 'sent']);
  flush();
  writing.shift()();
  expect(log).toEqual(['stored', 'stored', 'sent']);
});

test('if a write fails, nothing is acknowledged or sent, then or later', () => {
  const { log, request, writing, flush } = driven();
  request();
  flush();
  request();
  writing.shift()(new Error('disk full'));
  request();
  expect(log).toEqual(['failed', 'failed', 'halted', 'failed']);
});
