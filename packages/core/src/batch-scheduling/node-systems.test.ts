import { expect, test } from 'vitest';
import { NodeSystems } from './node-systems.ts';

const MINUTE_MS = 60_000;
const node = (name, partition, rest = {}) => ({
  name,
  partition,
  free: {},
  inDefaultPartition: partition === 'main',
  ...rest,
});
const NODES = [
  node('a', 'main'),
  node('b', 'main'),
  node('c', 'main'),
  node('g', 'gpu'),
  node('d', 'down', { free: undefined }),
];
const reported = (reports) =>
  new NodeSystems(
    new Map(
      Object.entries(reports).map(([name, [system, minute]]) => [
        name,
        { system, cpuModel: 'zen', atMs: minute * MINUTE_MS },
      ]),
    ),
  );
const systemsOf = (known) => known.describe(NODES).map(({ system }) => system);
const partitionsOf = (queues) => queues.map(({ partition }) => partition);

test('a node is taken to be like the last to report in its partition, unless it has just said otherwise', () => {
  expect(systemsOf(reported({ a: ['old', 0], b: ['new', 30] }))).toEqual([
    'old',
    'new',
    'new',
    undefined,
    undefined,
  ]);
  expect(systemsOf(reported({ a: ['old', 0], b: ['new', 90] }))).toEqual([
    'new',
    'new',
    'new',
    undefined,
    undefined,
  ]);
});

test("our users' copies ask only for the last report, and for none that is old", () => {
  const known = reported({ a: ['old', 0], b: ['new', 5], g: [undefined, 5] });
  expect(known.ofPartitions(NODES, 6 * MINUTE_MS)).toEqual([
    { partition: 'main', system: 'new', cpuModel: 'zen' },
  ]);
  expect(known.ofPartitions(NODES, 66 * MINUTE_MS)).toEqual([]);
});

test('a node that was drained no longer speaks for its partition', () => {
  const known = reported({ a: ['old', 0], g: ['old', 0] });
  known.forgetUnavailable([node('a', 'main', { free: undefined }), ...NODES.slice(1)]);
  expect(partitionsOf(known.ofPartitions(NODES, 0))).toEqual(['gpu']);
});

test('a partition is probed once jobs wait in it, and not again at once', () => {
  const known = reported({});
  const probes = (minute, ...partitions) =>
    known.probesForUsers(
      { nodes: NODES, queue: [{ state: 'waiting', partitions }] },
      { account: 'x' },
      minute * MINUTE_MS,
    );
  expect(probes(0)).toEqual([{ account: 'x', partition: 'main' }]);
  expect(partitionsOf(probes(1, 'gpu', 'down'))).toEqual(['gpu']);
  known.reports.set('a', { system: 'new', atMs: MINUTE_MS });
  expect(partitionsOf(probes(7, 'gpu'))).toEqual(['gpu']);
  expect(partitionsOf(probes(12))).toEqual(['main']);
});

test("a host probes its guests' partitions each hour", () => {
  const known = reported({ g: ['new', 0] });
  const probes = (minute) =>
    partitionsOf(known.probesForGuests({ nodes: NODES }, { partition: 'gpu' }, minute * MINUTE_MS));
  expect([probes(59), probes(61)]).toEqual([[], ['gpu']]);
});

test('the nodes of a partition lack a tracer if the one that reported does', () => {
  const known = new NodeSystems(new Map([['a', { lacksTracer: true, atMs: 0 }]]));
  const lacking = known.describe(NODES).filter(({ lacksTracer }) => lacksTracer);
  expect(lacking.map(({ name }) => name)).toEqual(['a', 'b', 'c']);
});
