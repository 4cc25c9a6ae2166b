import { expect, test } from 'vitest';
import { obstacleToShrinking, planShrinking } from './shrinking.ts';

/** As Slurm 22.05 lists a job with no options. */
const PLAIN = {
  NumCPUs: '1',
  NumTasks: '1',
  'CPUs/Task': '1',
  MinCPUsNode: '1',
  MinMemoryCPU: '500M',
  TimeLimit: 'UNLIMITED',
  TimeMin: 'N/A',
  Requeue: '1',
  Partition: 'main',
  OverSubscribe: 'OK',
  'NtasksPerN:B:S:C': '0:0:*:*',
};
const task = (fields) => ({ id: '1', restartCount: 0, fields: { ...PLAIN, ...fields } });

test('a job gets back all that is changed, and nothing else is named', () => {
  const large = { NumCPUs: '8', NumTasks: '2', 'CPUs/Task': '4', MinMemoryCPU: '1.50G', Requeue: '0' };
  const fields = {
    ...large,
    TimeLimit: '1-00:00:00',
    TimeMin: '01:30:00',
    TresPerNode: 'gres:gpu:a100:2,gres:nic',
  };
  const { shrink, restore } = planShrinking(task(fields), { minutes: 2, deliveryPartition: 'short' });
  const small = {
    NumCPUs: 1,
    NumTasks: 1,
    CPUsPerTask: 1,
    MinMemoryNode: 211,
    TimeMin: 2,
    TimeLimit: 2,
    Requeue: 1,
  };
  const withGpu = { ...small, TresPerNode: 'gres:gpu:a100:1,gres:nic' };
  expect(shrink).toEqual([{ ...withGpu, Partition: 'short,main' }, withGpu]);
  expect(restore).toEqual({
    NumCPUs: '8',
    NumTasks: 2,
    CPUsPerTask: 4,
    MinMemoryCPU: 1536,
    TimeMin: 90,
    TimeLimit: '1-00:00:00',
    TresPerNode: fields.TresPerNode,
    Requeue: 0,
    Partition: 'main',
  });
});

test('a time limit is never raised, nor lowered where it could not be raised again', () => {
  const plans = [planShrinking(task({ TimeLimit: '00:02:00' }), { minutes: 3 }), planShrinking(task({}), {})];
  for (const { shrink } of plans) expect(shrink).toEqual([{ NumCPUs: 1, MinMemoryNode: 211 }]);
});

test.each([
  [{}, undefined],
  [{ 'NtasksPerN:B:S:C': '1:0:*:*', TresPerTask: 'cpu=4' }, undefined],
  [{ 'NtasksPerN:B:S:C': '4:0:*:*' }, '--ntasks-per-node'],
  [{ OverSubscribe: 'NO' }, '--exclusive'],
  [{ MemPerTres: 'gres:gpu:300' }, '--mem-per-gpu'],
  [{ MinMemoryNode: '211M' }, '--mem=211M'],
])('the obstacle in %o is %s', (fields, option) => {
  expect(obstacleToShrinking(task(fields))?.subject).toBe(option);
});
