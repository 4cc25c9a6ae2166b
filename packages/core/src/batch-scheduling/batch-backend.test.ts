import { expect, test } from 'vitest';
import { ModelledSite } from './testing/modelled-site.ts';

const ATTEMPTS = 20;
const BUSY_MS = 120_000;
const SETTLING_MS = 300_000;

/** Plays the gateway: it sends attempts, changes its mind and crashes. The site then has time to settle, with no faults. */
function run(seed, faultRate) {
  const live = new Map();
  const stories = new Map();
  const stopped = new Set();
  const site = new ModelledSite(seed, faultRate, ({ kind, key, outcome }) => {
    stories.get(key).push(outcome?.cause ?? kind);
    if (kind === 'placed' && live.get(key).guest) site.backend.commit(key);
    if (kind === 'ended' || kind === 'dropped') live.delete(key);
    if (kind === 'ended') site.spool.delete(key);
  });
  const anyLive = () => [...live.keys()][site.random.below(live.size)];
  site.start([]);
  while (site.nowMs < BUSY_MS) {
    if (stories.size < ATTEMPTS && site.chance(0.05)) {
      const [key, guest] = [`t${stories.size}`, site.chance(0.4)];
      const needs = { cpus: 1, memoryBytes: 0, gpus: 0, tags: [] };
      const launch = { key, guest, needs, inputs: [], expectedMs: site.random.below(20_000) };
      live.set(key, launch);
      stories.set(key, []);
      site.backend[guest ? 'reserve' : 'submit'](launch, 0);
    }
    if (live.size > 0 && site.chance(faultRate / 10)) site.backend.withdraw(anyLive());
    if (live.size > 0 && site.chance(faultRate / 20)) {
      const key = anyLive();
      stopped.add(key);
      site.backend.stop(key);
    }
    if (site.chance(faultRate / 50)) site.start([...live.values()]);
    site.step();
  }
  site.faultRate = 0;
  const isSettled = () =>
    live.size === 0 && site.nowMs > BUSY_MS + 40_000 && site.jobs.every(({ end }) => end);
  while (!isSettled() && site.nowMs < BUSY_MS + SETTLING_MS) site.step();
  return { site, live, stories, stopped };
}

const duplicates = (keys) => keys.filter((key, at) => keys.indexOf(key) !== at);

test('with no faults, every task is placed, starts and completes, or is a guest that is declined', () => {
  const { stories, site } = run(1, 0);
  expect(new Set([...stories.values()].map(String))).toEqual(
    new Set(['placed,started,completed', 'dropped']),
  );
  expect(site.jobs).toHaveLength(site.finished.size);
  expect(site.backend.capacity().gaps).toMatchObject([{ cpus: 4 }]);
});

test('through restarts, lost replies, slow polls and spool errors, no attempt is submitted twice or lost', () => {
  const endings = new Set();
  for (let seed = 1; seed <= 60; seed++) {
    const { site, live, stories, stopped } = run(seed, 0.15);
    const keysWhere = (test) => [...stories].filter(([key, story]) => test(key, story)).map(([key]) => key);
    const began = new Set(site.began);
    expect(
      {
        submittedTwice: duplicates(site.jobs.map(({ key }) => key)),
        neverEnded: [...live.keys()],
        endedTwice: keysWhere((_, story) => story.filter((step) => !/placed|started/.test(step)).length > 1),
        startMisreported: keysWhere((key, story) => began.has(key) !== story.includes('started')),
        resultLost: keysWhere(
          (key, story) => !stopped.has(key) && site.finished.has(key) !== story.includes('completed'),
        ),
        jobsLeft: site.jobs.filter(({ end }) => !end),
        filesLeft: [...site.spool.keys()],
        otherErrors: [...site.errors].filter((error) => error !== 'ESTALE'),
      },
      `seed ${seed}`,
    ).toEqual({
      submittedTwice: [],
      neverEnded: [],
      endedTwice: [],
      startMisreported: [],
      resultLost: [],
      jobsLeft: [],
      filesLeft: [],
      otherErrors: [],
    });
    for (const story of stories.values()) endings.add(story.at(-1));
  }
  expect(endings).toEqual(new Set(['completed', 'dropped', 'cancelled', 'vanished', 'setup-failed']));
});

test('after a restart, the job of an attempt that nobody wants is cancelled, and its files then go', () => {
  const site = new ModelledSite(1, 0, () => undefined);
  const needs = { cpus: 1, memoryBytes: 0, gpus: 0, tags: [] };
  site.start([]);
  site.backend.submit({ key: 't', needs, inputs: [], expectedMs: 3_600_000 });
  for (let steps = 0; steps < 100; steps++) site.step();
  site.start([]);
  expect([site.began, site.spool.has('t')]).toEqual([['t'], true]);
  for (let steps = 0; steps < 100; steps++) site.step();
  expect([site.jobs[0].end.kind, site.spool.has('t')]).toEqual(['cancelled', false]);
});

test('a cluster says that it cannot trace once one of its nodes does', () => {
  const site = new ModelledSite(1, 0, () => undefined);
  site.start([]);
  expect(site.backend.capacity().forGuests.lacksTracer).toBeUndefined();
  site.nodeReport = { lacksTracer: true };
  site.start([]);
  expect(site.backend.capacity().forGuests.lacksTracer).toBe(true);
});
