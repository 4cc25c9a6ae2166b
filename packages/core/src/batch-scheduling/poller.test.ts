import { expect, test } from 'vitest';
import { Poller } from './poller.ts';

const LISTINGS = { own: [], queue: [], nodes: [] };

function polled() {
  const effects = [];
  const poller = new Poller(LISTINGS, 10_000, (effect) => effects.push(effect));
  poller.onListed(LISTINGS, 1_000);
  const wake = (nowMs) => {
    poller.onWake(nowMs);
    return effects.splice(0);
  };
  return { poller, wake };
}

test('one listing runs at a time, and a hurry brings only the next one forward', () => {
  const { poller, wake } = polled();
  expect([poller.wakeAtMs, wake(3_000)]).toEqual([11_000, []]);
  poller.hurry();
  expect([poller.wakeAtMs, wake(3_000), wake(60_000)]).toEqual([3_000, [{ kind: 'list' }], []]);
  poller.onListed(LISTINGS, 60_000);
  expect(poller.wakeAtMs).toBe(70_000);
});

test('cancellations of one kind share a command, and one that is asked for during it is not lost', () => {
  const { poller, wake } = polled();
  for (const id of ['1', '2']) poller.cancel(id, 'stop');
  expect(wake(1_000)).toEqual([{ kind: 'cancel', ids: ['1', '2'], request: 'stop' }]);
  poller.cancel('1', 'kill');
  expect(wake(1_000)).toEqual([]);
  poller.onCancelled();
  expect(wake(1_000)).toEqual([{ kind: 'cancel', ids: ['1'], request: 'kill' }]);
});

test('nothing is cancelled while the batch system does not answer', () => {
  const { poller, wake } = polled();
  poller.onListed(undefined, 1_000);
  poller.cancel('1', 'cancel');
  expect([wake(1_000), poller.wakeAtMs]).toEqual([[], 11_000]);
});
