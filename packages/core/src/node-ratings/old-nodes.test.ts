import { expect, test } from 'vitest';
import { EasyScheduler } from '../local-scheduling/easy-scheduler.ts';
import { NodeRatings } from './node-ratings.ts';

const SIGILL = { cause: 'signal', exitCode: 132, detail: '', runtimeMs: 10 };

function pool() {
  const ratings = new NodeRatings(5_000);
  const levels = { old: 2, older: 2, middle: 3, new: 4 };
  const hardware = { cpus: 1, memoryBytes: 0, gpus: 0 };
  const specs = Object.entries(levels).map(([id, level]) => ({
    id,
    ...hardware,
    platform: 'p',
    cpuLevel: `x86-64-v${level}`,
  }));
  const scheduler = new EasyScheduler(specs, undefined, 'limits', ratings);
  /** Runs a task alone, and returns its node and the outcome that is reported. */
  const run = (job, task, needs, outcomeAt = () => ({ cause: 'completed', runtimeMs: 10 })) => {
    const request = {
      key: 'k',
      owner: 'ada',
      attempt: { job, task },
      needs: { ...hardware, ...needs },
      expectedMs: 1,
    };
    scheduler.enqueue(request, 0);
    scheduler.schedule(0);
    const node = scheduler.openNodeOf('k');
    const { nodeInDoubt } = scheduler.rate(request, outcomeAt(node), 0);
    scheduler.remove('k', 0);
    return `${node}${nodeInDoubt ? ', try another' : ''}`;
  };
  return { ratings, run };
}

test('a task gets a node that its programs suit, and any node if they seem to suit none', () => {
  const { run } = pool();
  expect(run(1, 1, { cpuLevel: 'x86-64-v4' })).toBe('new');
  expect(run(2, 1, { programs: { cpuLevel: 'x86-64-v3' } })).toBe('middle');
  expect(run(3, 1, { programs: { cpuLevel: 'x86-64-v5' } })).toBe('old');
});

test("an illegal instruction moves its job's tasks to newer nodes, and counts against none", () => {
  const { run, ratings } = pool();
  const needsV4 = (node) => (node === 'new' ? { cause: 'completed', runtimeMs: 10 } : SIGILL);
  const nodes = [1, 1, 1, 2].map((task) => run(1, task, {}, needsV4));
  expect(nodes).toEqual(['old, try another', 'middle, try another', 'new', 'new']);
  expect(ratings.standing('old', 0)).toMatchObject({ failures: 0, rating: 1 });
  expect(run(2, 1, {})).toBe('old');
});
