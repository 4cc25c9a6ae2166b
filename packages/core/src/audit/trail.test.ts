import { describe, expect, test } from 'vitest';
import { LEASE_MS } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { DAY_MS } from '../util/time.ts';
import { boundedCommand } from './entry.ts';
import { Usage } from './usage.ts';

const rows = (site, table) => [...(site.tables.get(table) ?? [])].sort().map(([, text]) => JSON.parse(text));
const cpuMs = (site) => rows(site, 'usage').reduce((sum, tally) => sum + tally.cpuMs, 0);
const pair = () => new World({ a: {}, b: { cpus: 2 } });

describe('a guest', () => {
  test('is in the store before it starts, and both sites then count the same time', () => {
    const world = pair();
    const job = world.a.submit({ command: 'sleep 5 in-{index}', sites: ['b'], needs: { cpus: 2 } });
    world.runUntil(() => world.b.runs.length === 1);
    const what = { user: 'ada', job, task: 1, command: ['sleep', '5', 'in-1'], cpus: 2 };
    const [key] = world.b.tasks.keys();
    expect(rows(world.b, 'openAudit')).toMatchObject([{ key, direction: 'given', site: 'a', ...what }]);

    world.a.finish(job);
    const ending = { key, cause: 'completed', exitCode: 0, ranMs: 5_000, ...what };
    expect(rows(world.b, 'audit')).toMatchObject([{ direction: 'given', siteName: 'a', ...ending }]);
    expect(rows(world.a, 'audit')).toMatchObject([{ direction: 'received', siteName: 'b', ...ending }]);
    expect([cpuMs(world.a), cpuMs(world.b), world.b.count('openAudit')]).toEqual([10_000, 10_000, 0]);
  });

  test('has one entry, and counts once, at whichever step its host crashes', () => {
    for (let steps = 0; steps < 60; steps++) {
      const world = pair();
      const job = world.a.submit({ sites: ['b'] });
      for (let step = 0; step < steps; step++) world.step();
      world.restart(world.b);
      world.a.finish(job);
      world.run(LEASE_MS);
      const ran = rows(world.b, 'audit').filter(({ cause }) => cause !== 'handed-back');
      expect([ran.length, world.b.runs.length, cpuMs(world.b)], `step ${steps}`).toEqual([1, 1, 1_000]);
      expect(world.b.gateway.siteQueries.underWay()).toEqual([]);
    }
  });

  test.each([
    ['its machine', (site) => site.tasks.clear()],
    ['its record', (site) => site.tables.get('guest').clear()],
  ])('stays in the trail when a crash takes %s', (_, lose) => {
    const world = pair();
    world.a.submit({ command: 'sleep 100', sites: ['b'], atMostOnce: true });
    world.run(2_000);
    world.crash(world.b);
    lose(world.b);
    world.restart(world.b);
    world.run(2_000);
    expect(rows(world.b, 'audit')).toMatchObject([{ cause: 'vanished', startedAt: expect.any(Number) }]);
    expect(cpuMs(world.b)).toBe(0);
  });

  test('leaves no entry if it was declined', () => {
    const world = new World({ a: {}, b: {} });
    world.b.submit({ command: 'sleep 100', sites: ['b'] });
    world.a.submit({ sites: ['b'] });
    world.run(2_000);
    expect(world.said()).toContain('b>a declined 1 busy');
    expect([world.b.count('audit'), world.b.count('openAudit')]).toEqual([0, 0]);
  });
});

test('every run of a task that ran twice is in the trail of its origin', () => {
  const world = new World({ a: {}, b: {}, c: {} });
  const job = world.a.submit({ command: 'sleep 60', sites: ['b', 'c'] });
  world.run(1_000);
  const [first, second] = world.b.runs.length > 0 ? [world.b, world.c] : [world.c, world.b];
  world.cut(world.a, first);
  world.runUntil(() => second.runs.length > 0);
  world.heal(world.a, first);
  world.a.finish(job);
  expect(rows(world.a, 'audit').map(({ site, cause }) => `${site} ${cause}`)).toEqual([
    `${first.name} host-silent`,
    `${first.name} completed`,
    `${second.name} cancelled`,
  ]);
});

test('a long command is cut, and says so', () => {
  for (const command of [['x'.repeat(100_000)], Array(10_000).fill(''), ['{}'.repeat(50_000)]]) {
    const kept = boundedCommand({ command }, 1, { item: 'item' }).join(' ');
    expect(kept.length).toBeLessThan(510);
    expect(kept).toMatch(/…$/);
  }
});

describe('usage', () => {
  const entry = { key: 'k', direction: 'given', site: 'b', siteName: 'b', user: 'ada', cpus: 2, gpus: 1 };
  const open = () => {
    const stored = new Map();
    return { stored, usage: new Usage({ put: (_, key, tally) => stored.set(key, tally) }) };
  };

  test('is shared among the days on which it ran, however late its end was heard of', () => {
    const { stored, usage } = open();
    usage.add({ ...entry, startedAt: DAY_MS - 100, endedAt: 9 * DAY_MS }, DAY_MS + 300);
    expect([...stored.values()]).toMatchObject([
      { dayAt: 0, cpuMs: 200, gpuMs: 100, attempts: 0 },
      { dayAt: DAY_MS, cpuMs: 2 * DAY_MS, attempts: 0 },
      { dayAt: 2 * DAY_MS, cpuMs: 400, attempts: 1 },
    ]);
  });

  test('loses nothing when there are more users than it keeps in memory', () => {
    const { stored, usage } = open();
    for (let at = 0; at < 10_000; at++) usage.add({ ...entry, user: `u${at % 5_000}`, endedAt: 10 + at }, 1);
    expect(stored.size).toBeGreaterThan(5_000);
    expect([...stored.values()].reduce((sum, { attempts }) => sum + attempts, 0)).toBe(10_000);
  });
});
