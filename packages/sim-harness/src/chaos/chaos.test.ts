import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { Checker } from '../checker/checker.ts';
import { sendSignal } from '../util/signal.ts';
import { ApiHistory } from './api-history.ts';
import { FAULT_KINDS, planChaos } from './plan.ts';
import { ProcessTracker } from './process-tracker.ts';

test('a seed fixes the plan, which has all the tasks and every kind of fault', () => {
  const plan = (seed) => planChaos({ seed, sites: 5, tasks: 1_000, faults: FAULT_KINDS.length }, FAULT_KINDS);
  expect(plan(1)).toEqual(plan(1));
  expect(plan(1)).not.toEqual(plan(2));
  const { steps } = plan(1);
  expect(steps.reduce((sum, { tasks = 0 }) => sum + tasks, 0)).toBe(1_000);
  expect(steps.flatMap(({ fault }) => fault ?? []).sort()).toEqual([...FAULT_KINDS].sort());
});

test.each([
  [
    'the same answer twice',
    [
      ['succeeded', 'x'],
      ['succeeded', 'x'],
    ],
    [],
  ],
  [
    'a second result',
    [
      ['succeeded', 'x'],
      ['succeeded', 'y'],
    ],
    ['ended twice'],
  ],
  [
    'an end that is taken back',
    [['succeeded', 'x'], ['running'], ['succeeded', 'x']],
    ['ended twice', 'ended twice'],
  ],
  ['an output that no run made', [['running'], ['succeeded', 'z']], ['did not make']],
  ['a success with no output', [['succeeded']], ['did not make']],
])('what the checker makes of %s', (_, answers, violations) => {
  const [history, checker] = [new ApiHistory(), new Checker({ a: 1 })];
  for (const [state, result] of answers) history.answered('t', { state, attempts: 2 }, result);
  const runs = ['x', 'y'].flatMap((result) => [
    { kind: 'started', site: 'a', task: 't', attempt: `of ${result}`, cpus: 1 },
    { kind: 'ended', attempt: `of ${result}`, result },
  ]);
  for (const observation of history.with(runs)) checker.record(observation);
  expect(checker.violations).toEqual(violations.map((text) => expect.stringContaining(text)));
});

test('an orphan is still tracked, and an unrelated process is not', async () => {
  const earlier = spawn('sleep', ['60']);
  onTestFinished(() => void earlier.kill());
  const processes = new ProcessTracker();
  const parent = spawn('sh', ['-c', 'setsid sleep 60 & echo $!; read -r _']);
  const orphan = Number((await once(parent.stdout, 'data'))[0]);
  processes.trace();
  parent.stdin.end();
  await once(parent, 'exit');
  const left = () => processes.survivors(crypto.randomUUID());
  expect(left()).toEqual([expect.stringContaining(`process ${orphan} `)]);
  sendSignal(orphan, 'SIGKILL');
  await expect.poll(left).toEqual([]);
});
