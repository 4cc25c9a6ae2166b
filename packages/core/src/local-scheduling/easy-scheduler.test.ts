import { expect, test } from 'vitest';
import { EasyScheduler } from './easy-scheduler.ts';

const request = (key, cpus, timeLimitMs, more = {}) => ({
  key,
  guest: false,
  timeLimitMs,
  expectedMs: timeLimitMs,
  needs: { cpus, memoryBytes: 0, gpus: 0, ...more },
});

/** Of 8 CPUs, 4 are busy until time 100, and a task that needs 6 waits for them. */
function blocked() {
  const scheduler = new EasyScheduler([{ id: 'n', cpus: 8, memoryBytes: 10, gpus: 0 }]);
  scheduler.enqueue(request('running', 4, 100));
  scheduler.enqueue(request('head', 6, 100));
  expect(scheduler.schedule(0)).toEqual(['running']);
  return scheduler;
}

test.each([
  ['ends before the head can start', request('late', 4, 100), true],
  ['runs long on CPUs that the head will not need', request('late', 2, 999), true],
  ['would delay the head', request('late', 3, 101), false],
  ['needs more memory than is free', request('late', 1, 1, { memoryBytes: 11 }), false],
])('a task that %s is backfilled, or admitted as a guest: %3$s', (_, late, expected) => {
  const scheduler = blocked();
  expect(scheduler.admits({ ...late, guest: true }, 1000, 0)).toBe(expected);
  scheduler.enqueue(late);
  expect(scheduler.schedule(0)).toEqual(expected ? ['late'] : []);
});

test('spare CPUs are given out only once, and the head starts on time', () => {
  const scheduler = blocked();
  for (const key of ['first', 'second']) scheduler.enqueue(request(key, 2, 999));
  expect(scheduler.schedule(0)).toEqual(['first']);
  scheduler.remove('running');
  expect(scheduler.schedule(100)).toEqual(['head']);
});

test('the gaps are those that backfilling would fill', () => {
  expect(blocked().availability(40)).toMatchObject({
    gaps: [
      { cpus: 4, forMs: 60 },
      { cpus: 2, forMs: undefined },
    ],
    queueOpen: false,
  });
});

test('on several nodes a task takes the fullest that fits, and only the node planned for the head is held', () => {
  const node = (id, cpus) => ({ id, cpus, memoryBytes: 0, gpus: 0 });
  const scheduler = new EasyScheduler([
    node('large', 4),
    node('small', 2),
    { ...node('asleep', 8), closed: true },
  ]);
  const tasks = [
    request('wide', 8, 9),
    request('a', 1, 100),
    request('b', 3, 100),
    request('head', 4, 100),
    request('c', 1, 999),
    request('d', 1, 999),
  ];
  for (const task of tasks) scheduler.enqueue(task, 0);
  expect(scheduler.schedule(0).map((key) => `${key} ${scheduler.openNodeOf(key)}`)).toEqual([
    'a small',
    'b large',
    'c small',
  ]);
});

test('on predictions, the shortest is backfilled first whatever its limit, and an overrun moves the plan', () => {
  const scheduler = new EasyScheduler(
    [{ id: 'n', cpus: 3, memoryBytes: 0, gpus: 0 }],
    undefined,
    'predictions',
  );
  const expecting = (key, cpus, expectedMs) => ({ ...request(key, cpus, 9_999), expectedMs });
  for (const task of [
    expecting('running', 2, 100),
    expecting('head', 3, 100),
    expecting('longer', 1, 90),
    expecting('short', 1, 10),
  ])
    scheduler.enqueue(task, 0);
  expect(scheduler.schedule(0)).toEqual(['running', 'short']);
  scheduler.remove('short', 50);
  expect([scheduler.schedule(50), scheduler.schedule(150)]).toEqual([[], ['longer']]);
});
