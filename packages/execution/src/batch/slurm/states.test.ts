import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { finalEnding } from '../../../../core/src/batch-scheduling/endings.ts';
import { scratchDir } from '../../../../files/src/testing/scratch.ts';
import { AttemptDir } from '../../spool/attempt-dir.ts';
import { BatchAttempt } from '../batch-attempt.ts';
import { endOf, reasonOf } from './states.ts';

test.each([
  ['COMPLETED', 0, 'completed'],
  ['FAILED', 3, 'exit-code'],
  ['FAILED', 139, 'signal'],
  [undefined, 139, 'signal'],
  ['OUT_OF_MEMORY', 137, 'memory-limit'],
  ['TIMEOUT', 143, 'time-limit'],
  ['TIMEOUT', 0, 'completed'],
  ['DEADLINE', undefined, 'time-limit'],
  ['PREEMPTED', 143, 'evicted'],
  ['CANCELLED', 143, 'vanished'],
  ['NODE_FAIL', undefined, 'vanished'],
  ['NODE_FAIL', 0, 'vanished'],
  ['COMPLETED', undefined, 'vanished'],
  [undefined, undefined, 'vanished'],
])('a job in the state %s whose task left the code %s ends as %s', (state, code, cause) => {
  const dir = new AttemptDir(scratchDir());
  writeFileSync(dir.path('claim'), '1 10.0\n');
  writeFileSync(dir.path('ready'), '\n');
  if (code !== undefined) writeFileSync(dir.path('exit'), `${code} 11.0\n`);
  const launch = { timeLimitMs: 60_000 };
  const cluster = { onNodeProbed: () => undefined };
  const records = new BatchAttempt({ launch, dir }, 'owner', 'notify', undefined, cluster).readEnding();
  expect(finalEnding(launch, records, { end: endOf(state) }, { name: 'Slurm' }).cause).toBe(cause);
});

test.each([
  ['Resources', 'busy-nodes'],
  ['QOSMaxWallDurationPerJobLimit', 'too-long'],
  ['PartitionConfig', 'maybe-too-long'],
  ['QOSMaxCpuPerJobLimit', 'impossible'],
  ['QOSMaxCpuPerUserLimit', 'quota'],
  ['ReqNodeNotAvail, Reserved for maintenance', 'out-of-service'],
  ['JobHeldAdmin', 'other'],
])('a job that waits for "%s" is held up as %s', (reason, kind) => {
  expect(reasonOf(reason).kind).toBe(kind);
});
