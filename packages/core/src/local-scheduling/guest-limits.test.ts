import { describe, expect, test } from 'vitest';
import { GiB } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { seededRandom } from '../util/random.ts';
import { diskStatusOf } from './disk-space.ts';
import {
  guestDiskBytes,
  guestMemoryBytes,
  guestsToStop,
  outgrowsMemory,
  SHORTAGES,
  totalBytes,
} from './guest-limits.ts';

const MiB = 2 ** 20;
const using = (...sizes) => sizes.map((bytes) => ({ bytes }));

describe('guests that do not all fit', () => {
  test.each([
    ['the youngest goes', using(250, 250), [1]],
    ['one that has the machine to itself may use it all', using(300), []],
    ['a small one stays beside the oldest', using(250, 100, 40), [1]],
    ['one that is too large alone goes alone', using(400, 100, 100), [0]],
    ['one that named its memory stays', [{ bytes: 200 }, { bytes: 200, hasClaim: true }], [0]],
  ])('%s', (_, guests, stopped) => {
    expect(guestsToStop(guests, 300).map((guest) => guests.indexOf(guest))).toEqual(stopped);
  });

  test('those that stay always fit, and none goes that would fit beside them', () => {
    const random = seededRandom(1);
    for (let round = 0; round < 500; round++) {
      const guests = Array.from({ length: random.below(9) }, () => ({
        bytes: random.below(200),
        hasClaim: random.below(2) === 0,
      }));
      const stopped = guestsToStop(guests, 300);
      const keptBytes = totalBytes(guests) - totalBytes(stopped);
      expect(keptBytes).toBeLessThanOrEqual(300);
      for (const { bytes } of stopped) expect(keptBytes + bytes).toBeGreaterThan(300);
    }
  });

  test("guests get the memory that the site's own tasks and the machine's other programs leave", () => {
    const memory = { lentBytes: 8 * GiB, ownBytes: 3 * GiB, availableBytes: 20 * GiB };
    expect(guestMemoryBytes(memory, GiB)).toBe(5 * GiB);
    expect(guestMemoryBytes({ ...memory, availableBytes: GiB }, GiB)).toBe(2 * GiB - 256 * MiB);
    expect(guestMemoryBytes({ ...memory, ownBytes: 9 * GiB }, GiB)).toBe(128 * MiB);
  });

  test('a guest is blamed only if it would not fit alone, and holds most of what is lent', () => {
    const memory = { lentBytes: 8 * GiB, ownBytes: 0, availableBytes: 0 };
    expect(outgrowsMemory(7 * GiB, memory, 7 * GiB)).toBe(true);
    expect(outgrowsMemory(6 * GiB, { ...memory, ownBytes: GiB }, 6 * GiB)).toBe(false);
    expect(outgrowsMemory(GiB, memory, GiB)).toBe(false);
  });

  test('guests leave a quarter of a small disk free, and 2 GiB of a large one', () => {
    expect(guestDiskBytes({ sizeBytes: 64 * MiB, freeBytes: 10 * MiB }, 50 * MiB)).toBe(44 * MiB);
    expect(guestDiskBytes({ sizeBytes: 900 * GiB, freeBytes: 10 * GiB }, GiB)).toBe(9 * GiB);
  });

  test('an evicted guest returns only once a neighbour has ended, and own tasks start meanwhile', () => {
    const world = new World({ a: {}, h: { cpus: 4 } });
    const job = world.a.submit({ tasks: 3, sites: ['h'], command: 'sleep 60' });
    world.runUntil(() => world.h.runs.length === 3);
    world.h.listener.ended(world.h.launches[2].key, {
      cause: 'evicted',
      detail: SHORTAGES.memory,
      runtimeMs: 1,
    });
    const own = world.h.submit({ sites: ['h'] });
    world.run(50_000);
    expect(world.h.gateway.jobQueries.isOpen(own)).toBe(false);
    expect(world.h.launches.filter(({ guest }) => guest)).toHaveLength(3);
    world.a.finish(job);
    expect([1, 2, 3].map((index) => world.a.task(job, index).state)).toEqual(Array(3).fill('succeeded'));
  });
});

describe("a host's disk", () => {
  const setFree = (site, freeBytes, cachedBytes = 0) =>
    site.driver.dispatch({
      kind: 'disk',
      status: diskStatusOf({ sizeBytes: 64 * MiB, freeBytes }, cachedBytes, false),
    });

  test.each([
    ['low', 10 * MiB, 1],
    ['full', MiB, 0],
  ])('while it is %s partners are told and wait, and all goes on once there is room', (_, free, ownRuns) => {
    const world = new World({ a: {}, h: { cpus: 2 } });
    setFree(world.h, free);
    world.run(500);
    const [guest, own] = [world.a.submit({ sites: ['h'] }), world.h.submit({ sites: ['h'] })];
    world.run(60_000);
    expect(world.a.peer('h').itsTerms).toMatchObject({ draining: true, diskFull: true });
    expect([world.said(), world.h.runs.length]).toEqual([[], ownRuns]);
    setFree(world.h, 60 * MiB);
    world.a.finish(guest);
    world.h.finish(own);
    expect([world.a.task(guest).state, world.h.task(own).state]).toEqual(['succeeded', 'succeeded']);
  });

  test('guests whose inputs do not fit together take turns, and the cache counts as room', () => {
    const world = new World({ a: {}, h: { cpus: 2 } });
    setFree(world.h, 36 * MiB, 20 * MiB);
    const jobs = ['1', '2'].map((digit) => {
      const inputs = { manifest: { hash: digit.repeat(64), bytes: 1 }, bytes: 30 * MiB };
      return world.a.submit({ sites: ['h'], command: 'sleep 60', work: { inputs } });
    });
    world.run(50_000);
    expect(world.h.runs).toHaveLength(1);
    for (const job of jobs) world.a.finish(job);
    expect(jobs.map((job) => world.a.task(job).state)).toEqual(['succeeded', 'succeeded']);
  });
});
