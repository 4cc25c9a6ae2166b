import { LIMITS } from '@intertie/protocol';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isKnownToHave } from '../resources/abi.ts';
import { FreeGaps } from '../resources/free-gaps.ts';
import { fits } from '../resources/resources.ts';
import { mergeGaps, NodeClasses } from './node-classes.ts';

const machine = fc.record({
  cpus: fc.constantFrom(2, 4, 8, 16),
  memoryBytes: fc.integer({ min: 1, max: 12 }),
  gpus: fc.constantFrom(0, 0, 1),
  platform: fc.constant('p'),
  cpuLevel: fc.constantFrom(undefined, 'x86-64-v2', 'x86-64-v4'),
  libc: fc.constantFrom(undefined, 'glibc-2.9', 'glibc-2.28', 'musl-1.2'),
});

test('any machines make few classes, none of which promises more than its nodes have', () => {
  fc.assert(
    fc.property(fc.array(machine, { minLength: 1, maxLength: 80, size: 'max' }), (machines) => {
      const classes = new NodeClasses(machines);
      expect(classes.all.length).toBeLessThanOrEqual(LIMITS.nodeClasses);
      expect(classes.all.reduce((all, { nodes }) => all + nodes, 0)).toBe(machines.length);
      for (const each of machines) {
        const promised = classes.all[classes.gapOn(each, each).nodeClass];
        expect(fits(promised, each) && isKnownToHave(each, promised)).toBe(true);
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("the gaps of equal nodes are each filled, and hold a spanning task's ranks between them", () => {
  const node = { cpus: 4, memoryBytes: 0, gpus: 0, platform: 'p' };
  const classes = new NodeClasses([node, node, node]);
  const room = () =>
    new FreeGaps(
      { nodeClasses: classes.all, spansNodes: true },
      mergeGaps([4, 4, 1].map((cpus) => classes.gapOn(node, { ...node, cpus }))),
      0,
    );
  const timesTaken = (needs) => {
    let times = 0;
    for (const left = room(); left.has(needs, 0); times++) left.take(needs);
    return times;
  };
  const each = [{ cpus: 1 }, { cpus: 3 }, { cpus: 5 }, { cpus: 9, ranks: 9 }, { cpus: 10, ranks: 5 }];
  expect(each.map((needs) => timesTaken({ memoryBytes: 0, gpus: 0, ...needs }))).toEqual([9, 2, 0, 1, 0]);
});
