import { expect, test } from 'vitest';
import { GiB, jobSpec, rulesWith } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';
import { InputTree } from '../job-inputs/input-tree.ts';
import { feedsOf } from '../jobs/feeding.ts';
import { jobKey } from '../jobs/job.ts';
import { wholeProgress, wholeState } from './modular-job.ts';
import { rankSites } from './site-choice.ts';

const NOTHING = { kind: 'inputs', inputs: undefined, taskInputs: [] };
const setOf = (bytes) => ({ manifest: { hash: 'a'.repeat(64), bytes: 10 }, bytes });
const rates = (nodePerHour, software = 0) => ({ failureRates: { nodePerHour, software, linkPerHour: 0 } });

/** Returns the stored record with each module's id under its name, or throws the refusal. */
function submit({ a }, modules, objective) {
  const specs = Object.entries(modules).map(([name, { after = [], pairedWith = [], ...options }]) => ({
    spec: jobSpec({ name, takes: feedsOf({ after, pairedWith }), objective, ...options }),
    taskInputs: [],
  }));
  const result = a.request((gateway) =>
    gateway.submitModular({ name: 'whole', owner: 'ada', objective, modules: specs }),
  );
  if (result.kind === 'refused') throw new Error(result.reason);
  const record = a.read('modularJob', jobKey(result.job));
  return {
    ...record,
    ...Object.fromEntries(record.modules.map(({ job }) => [a.read('openJob', jobKey(job)).name, job])),
  };
}

const feed = ({ a }, job, fed = NOTHING) => a.request(({ modular }) => modular.feed(job, fed));
const due = ({ a }) => a.notices.splice(0).flatMap(({ kind, job }) => (kind === 'inputs-due' ? [job] : []));

test.each([
  [{}, 'no modules'],
  [{ x: { after: ['x'] } }, 'cycle, so none of them could start: x after x.'],
  [
    { w: { after: ['x'] }, x: { after: ['y'] }, y: { pairedWith: ['z'] }, z: { after: ['x'] } },
    ': x after y after z after x.',
  ],
  [
    { x: {}, y: { after: ['X'] } },
    'Module "y": It comes after "X", and no module has that name. Choose from: x.',
  ],
  [{ x: {}, y: { after: ['x'], pairedWith: ['x'] } }, 'names "x" twice'],
  [{ x: { tasks: 3 }, y: { tasks: 4, pairedWith: ['x'] } }, 'paired with "x", which has no task 4'],
  [{ '../x': {} }, 'A name is a letter'],
  [{ x: { tasks: 6e6 }, y: { tasks: 6e6 } }, 'more than 10,000,000 tasks in all'],
  [Object.fromEntries(Array.from({ length: 257 }, (_, at) => [`m${at}`, {}])), 'the limit is 256'],
  [{ x: {}, y: { needs: { cpus: 9 } } }, 'Module "y": No known site could ever run'],
])('a bad job is refused by name, and nothing of it is kept: %#', (modules, message) => {
  const world = new World({ a: {} });
  expect(() => submit(world, modules)).toThrow(message);
  expect([world.a.count('openJob'), world.a.count('modularJob')]).toEqual([0, 0]);
});

test('independent modules run together, and a later one only once it is fed, which a restart asks for again', () => {
  const world = new World({ a: { cpus: 4 } });
  const { left, right, join } = submit(world, {
    join: { after: ['left', 'right'], indices: [[7, 7, 1]] },
    left: { command: 'sleep 5' },
    right: { command: 'sleep 50' },
  });
  world.run(1_000);
  expect([left < join, right < join, world.a.runs]).toEqual([true, true, [1, 1]]);
  world.a.finish(left);
  feed(world, join);
  expect(due(world)).toEqual([]);

  world.run(100_000);
  expect([due(world), world.a.runs]).toEqual([[join], [1, 1]]);
  world.restart(world.a);
  world.run(1_000);
  expect(due(world)).toEqual([join]);

  feed(world, join, { ...NOTHING, inputs: setOf(5) });
  feed(world, join, { ...NOTHING, inputs: setOf(6) });
  world.restart(world.a);
  expect(world.a.finish(join).closed.succeeded).toBe(1);
  expect(world.a.read('closedJob', jobKey(join)).record.work.inputs).toEqual(setOf(5));
  expect([due(world), world.a.runs]).toEqual([[], [1, 1, 7]]);
});

test('a module that cannot be fed fails, cancels those after it, and makes the whole a failure', () => {
  const world = new World({ a: {} });
  const { x, y, z } = submit(world, { x: {}, y: { after: ['x'], tasks: 3 }, z: { after: ['y'] } });
  world.a.finish(x);
  feed(world, y, { kind: 'failed', failure: { cause: 'input-clash', detail: '' } });
  const whole = wholeProgress([x, y, z].map((job) => world.a.finish(job)));
  expect(whole.causes).toEqual({ completed: 1, 'input-clash': 3, 'dependency-failed': 1 });
  expect([wholeState(whole), world.a.runs]).toEqual(['failed', [1]]);
});

test('inputs that come after a cancel start nothing', () => {
  const world = new World({ a: {} });
  const { x, y } = submit(world, { x: {}, y: { after: ['x'] } });
  world.a.finish(x);
  world.a.cancel(y);
  feed(world, y);
  world.run(10_000);
  expect([world.a.finish(y).causes, world.a.runs]).toEqual([{ cancelled: 1 }, [1]]);
});

test('inputs that its only site would never take fail a module, which would otherwise wait for ever', () => {
  const world = new World({ a: {}, b: { rules: rulesWith({ guests: { each: { spoolBytes: GiB } } }) } });
  const { x, y } = submit(world, { x: {}, y: { after: ['x'], sites: ['b'] } });
  world.a.finish(x);
  feed(world, y, { ...NOTHING, inputs: setOf(2 * GiB) });
  expect(world.a.finish(y).causes).toEqual({ 'inputs-too-large': 1 });
});

test('the whole goes to the most reliable site that fits every module', () => {
  const world = new World({
    a: { cpus: 4, ...rates(0, 0.1) },
    b: { cpus: 4, ...rates(0, 0.01) },
    c: rates(0),
  });
  const { narrow, wide, choice } = submit(
    world,
    { narrow: { tasks: 9 }, wide: { needs: { cpus: 2 } } },
    'reliability',
  );
  expect(choice.candidates.map(({ site, weakest }) => `${site} ${weakest}`)).toEqual([
    'b narrow',
    'a narrow',
  ]);
  expect(Math.exp(choice.candidates[0].logSurvival)).toBeCloseTo(0.99 ** 10, 6);
  expect(choice.ruledOut).toEqual([{ site: 'c', obstacle: 'cpus', module: 'wide' }]);
  expect([world.a.finish(narrow).sites, world.a.finish(wide).sites]).toEqual([{ b: 9 }, { b: 1 }]);
});

test("a module's own failure rate lowers the figure", () => {
  const world = new World({ a: {} });
  const figure = (failuresPerHour) =>
    submit(world, { x: { failuresPerHour } }, 'reliability').choice.candidates[0].logSurvival;
  expect(figure(0)).toBe(0);
  expect(figure(1)).toBeLessThan(-0.01);
});

test('a site that is not connected is chosen only if no other fits', () => {
  const world = new World({ a: rates(0, 0.1), b: { cpus: 2 } });
  world.cut(world.a, world.b);
  expect(submit(world, { x: {} }, 'reliability').choice).toMatchObject({
    candidates: [{ site: 'a' }],
    ruledOut: [{ site: 'b', obstacle: 'disconnected' }],
  });
  expect(submit(world, { x: { needs: { cpus: 2 } } }, 'reliability').choice.candidates).toMatchObject([
    { site: 'b' },
  ]);
});

test('under the reliability objective, what no one site can do is refused', () => {
  const world = new World({ a: { gpus: 1, ...rates(0, 0.1) }, b: { cpus: 2 } });
  const split = { x: { needs: { gpus: 1 } }, y: { needs: { cpus: 2 } } };
  expect(() => submit(world, split, 'reliability')).toThrow(
    /for module y, a has no node with that many CPUs; for module x, b has no node with that many GPUs/,
  );
  expect(submit(world, split).modules).toHaveLength(2);
  expect(() => submit(world, { x: split.x, y: { minReliability: 0.95 } }, 'reliability')).toThrow(
    'for module y, a is less reliable',
  );
  expect(() => submit(world, { x: { verify: 0.9 } }, 'reliability')).toThrow(
    '--verify compares several sites',
  );
});

test('every task counts, and sweeps too large for a product are still told apart', () => {
  const odds = (tasks, chances) => ({ name: 'm', tasks, at: (site) => chances[site] });
  const best = (...modules) => rankSites(['a', 'b'], modules, () => undefined).candidates[0].site;
  expect(best(odds(1, { a: 0.99, b: 0.9 }), odds(1, { a: 0.98, b: 0.99 }))).toBe('a');
  expect(best(odds(1, { a: 0.99, b: 0.9 }), odds(20, { a: 0.98, b: 0.99 }))).toBe('b');
  expect(best(odds(1e7, { a: 0.9, b: 0.91 }))).toBe('b');
  expect(best(odds(5, { a: 1, b: 1 }))).toBe('a');
});

test('inputs merge unless two different things share a path', () => {
  const file = (path, hash) => ({ path, content: { hash, bytes: 1 }, executable: false });
  const shared = new InputTree();
  expect([
    shared.add([file('d/x', '1')], { label: 'one' }),
    shared.add([file('d/x', '1')], { label: 'two' }),
  ]).toEqual([undefined, undefined]);
  const own = new InputTree(shared);
  own.add([file('d/x', '1'), file('d/y', '2')], { label: 'three' });
  expect(own.entries).toEqual([file('d/y', '2')]);
  for (const [entry, path] of [
    [file('d/x', '2'), 'd/x'],
    [file('d', '1'), 'd'],
    [file('d/x/y', '1'), 'd/x'],
  ])
    expect(own.add([entry], { label: 'four' })).toEqual({
      cause: 'input-clash',
      detail: `"${path}" differs between one and four`,
    });
});

test("a module's output replaces what the user sent and what that module was given, in any order", () => {
  const file = (hash) => [{ path: 'x', content: { hash, bytes: 1 }, executable: false }];
  const from = (name, ...after) => ({ label: name, module: { name, after } });
  const sources = { sent: { label: 'sent' }, a: from('a'), b: from('b', 'a') };
  for (const order of ['sent a b', 'b a sent', 'a sent b']) {
    const tree = new InputTree();
    for (const name of order.split(' ')) expect(tree.add(file(name), sources[name])).toBeUndefined();
    expect(tree.entries).toEqual(file('b'));
    expect(tree.add(file('c'), from('c', 'a'))?.detail).toBe('"x" differs between b and c');
  }
});
