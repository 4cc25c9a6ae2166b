// The values of options and settings, and what Slurm prints.

import assert from 'node:assert/strict';
import { parseDuration, parseSize } from '@intertie/common';
import { InvalidArgumentError } from 'commander';
import { attemptKeyIn } from '../../../packages/cli/src/arguments/attempt-key.ts';
import { parseHours } from '../../../packages/cli/src/arguments/hours.ts';
import { jobIds, parseArray, variable } from '../../../packages/cli/src/arguments/job-values.ts';
import { parseTime } from '../../../packages/cli/src/arguments/times.ts';
import { chance, names } from '../../../packages/cli/src/arguments/values.ts';
import * as slurm from '../../../packages/execution/src/batch/slurm/listings.ts';
import { type Target, target } from '../target.ts';
import { assertFinite } from './common.ts';

/** The longest argument that Linux passes to a program. */
const ARGUMENT_BYTES = 2 ** 17;

const textTarget = <Value>(
  parse: (text: string) => Value | undefined,
  samples: string[],
  check: (value: Value) => unknown = assertFinite,
): Target =>
  target({
    samples,
    maxBytes: ARGUMENT_BYTES,
    read: (bytes) => parse(String(bytes)),
    refusals: [InvalidArgumentError],
    check,
  });

const isCount = (value: number): void =>
  assert(Number.isSafeInteger(value) && value >= 0, `${value} is no count`);

export const valueTargets: Record<string, Target> = {
  duration: textTarget(parseDuration, ['90s', '1h 30min', '1.5 days', '1-12:00:00', '10:30', '5'], isCount),
  size: textTarget(parseSize, ['512M', '1.5 TiB', '100', '7b'], isCount),
  array: textTarget(parseArray, ['1-100', '0-90:10%5', '1, 5,7-9']),
  hours: textTarget(parseHours, ['19:00-07:00', 'Sat, Sun', 'Mon-Fri 18 – 8:30'], ([shift]) => {
    assert(
      shift?.days.every((day) => day >= 0 && day < 7) && shift.fromMinute < 1440 && shift.toMinute <= 1440,
    );
  }),
  parseTime: textTarget(parseTime, ['2026-03', '2026-03-02T14:30:05.5+01:00', '7d'], (iso) =>
    assert.equal(new Date(iso).toISOString(), iso),
  ),
  chance: textTarget(chance, ['0.99', '99.9%'], (value) => assert(value > 0 && value < 1)),
  names: textTarget(names, ['a, b,c'], (all) => assert(!all.includes(''))),
  'job-ids': textTarget(jobIds, ['12', '1,2:3'], (ids) => ids.map(Number).forEach(isCount)),
  variable: textTarget(variable, ['A=b=c', 'PATH'], ([pair]) => assert.match(pair ?? '', /^[A-Za-z_]\w*=/)),
  'attempt-key': textTarget(attemptKeyIn, [`/spool/tasks/${'Ab1'.repeat(17)}-1-25/work`], (key) =>
    assert.match(key, /^[\w-]+$/),
  ),
  sinfo: textTarget(slurm.readNodes, [
    'g1|gpu|8/24/0/32|192000|64000|gpu:a100:4(S:0-1),nic:2|gpu:a100:3(IDX:0,2-3)|mix|2-00:00:00|up|\n',
    'CLUSTER: c3\nc1|batch*|0/16/0/16|64000|0|(null)|gpu:0|idle~|infinite|up|\n',
  ]),
  squeue: textTarget(
    (text) => [slurm.readQueue(text), slurm.readOwnJobs(text, 'mark')],
    [
      '7_[1-9]|PENDING|4|1700000000|1-02:00:00|0:00|a,b|Priority\n',
      '8|RUNNING|1:05|c[1-2]|ada@a:mark:key|None\n',
    ],
  ),
  'sbatch-output': textTarget(
    slurm.readJobId,
    ['12;c3\n', 'sbatch: Warning: 3 days left\nSubmitted batch job 12 on cluster 7\r\n'],
    (id) => assert.match(id, /^\d+$/),
  ),
};
