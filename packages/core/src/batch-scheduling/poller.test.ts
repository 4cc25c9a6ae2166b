import { expect, test } from 'vitest';
import { Poller } from './poller.ts';

/** `commands` holds what the batch system has been asked, and `finish` ends the latest command. */
function started() {
  const site = { nowMs: 1_000, timer: undefined, deferred: [], commands: [] };
  const run = (command, done) => {
    site.commands.push(command);
    site.finish = done;
  };
  site.cluster = {
    list: (done) => run('list', done),
    cancel: (ids, request, done) => run(`${request} ${ids}`, done),
    setTimer: (delayMs, action) => {
      site.timer = { atMs: site.nowMs + delayMs, action };
      return () => {
        site.timer = undefined;
      };
    },
  };
  const clock = { now: () => ({ monotonicMs: site.nowMs }), defer: (action) => site.deferred.push(action) };
  const poller = new Poller(site.cluster, clock, 10_000, () => undefined);
  poller.start();
  const wake = (nowMs) => {
    site.nowMs = nowMs;
    for (const action of site.deferred.splice(0)) action();
    const { timer } = site;
    if (timer?.atMs <= nowMs) {
      site.timer = undefined;
      timer.action();
    }
    return site.commands.splice(0);
  };
  return { poller, site, wake };
}

test('one listing runs at a time, and a hurry brings only the next one forward', () => {
  const { poller, site, wake } = started();
  expect([site.timer.atMs, wake(3_000)]).toEqual([11_000, []]);
  poller.hurry();
  expect([site.timer.atMs, wake(3_000), wake(60_000)]).toEqual([3_000, ['list'], []]);
  site.finish();
  expect(site.timer.atMs).toBe(70_000);
});

test('cancellations of one kind share a command, and one that is asked for during it is not lost', () => {
  const { poller, site, wake } = started();
  for (const id of ['1', '2']) poller.cancel(id, 'stop');
  expect(wake(1_000)).toEqual(['stop 1,2']);
  poller.cancel('1', 'kill');
  expect(wake(1_000)).toEqual([]);
  site.finish();
  expect(wake(1_000)).toEqual(['kill 1']);
});

test('nothing is cancelled while the batch system does not answer', () => {
  const { poller, site, wake } = started();
  site.cluster.problem = 'It is down.';
  poller.cancel('1', 'cancel');
  expect(wake(1_000)).toEqual([]);
});

test('no listing is planned after a stop, even if one was under way', () => {
  const { poller, site, wake } = started();
  expect(wake(11_000)).toEqual(['list']);
  poller.stop();
  site.finish();
  poller.hurry();
  expect(site.timer).toBeUndefined();
});
