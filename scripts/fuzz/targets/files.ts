// Files that people write or export.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { decodeText, UserError } from '@intertie/common';
import { readUserList } from '../../../packages/cli/src/arguments/user-list.ts';
import { parseJobFile } from '../../../packages/cli/src/job/job-file.ts';
import { parseSheet } from '../../../packages/cli/src/table/sheet.ts';
import { parseConfig } from '../../../packages/daemon/src/config/load.ts';
import { configText } from '../../../packages/daemon/src/config/template.ts';
import { loadScenario } from '../../../packages/sim-harness/src/scenario/scenario.ts';
import { readLog } from '../../../packages/sim-harness/src/traces/read-log.ts';
import { type Target, target } from '../target.ts';
import { assertFinite, filesIn } from './common.ts';

const SWF = `; Version: 2.2
1 0 5 100.5 4 12.25 -1 8 600 -1 1 7 1 3 1 2 -1 -1
2 60 5 30 2 -1 -1 -1 90 -1 1 7 1 4 1 1 -1 -1
`;
const SACCT = `JobID|JobName|User|Submit|Start|End|Elapsed|Timelimit|NCPUS|Comment|State
12_3|a|b|alice|2024-03-31T14:05:00|2024-03-31T14:06:00|2024-03-31T15:06:00|01:00:00|1-00:00:00|4||COMPLETED
12_[4,6-10:2%3]|a|alice|2024-03-31T14:05:00|Unknown|Unknown|00:00|10:00|4||PENDING
12_3.batch|batch||2024-03-31T14:05:00|Unknown|Unknown|00:10|UNLIMITED|4|x|CANCELLED by 7
`;
const CONFIG = `name = "a"
network = { listen = ["0.0.0.0:4850", "/ip6/::/tcp/1"], announce = "gateway.example.org:4850", lease = "10m" }
[guests]
rate = "500 per 2 h"
peers.b = { cpus = 4, spool = "1.5T" }
[retention]
jobs = "30d"
[tags.bwa]
paths = ["/opt/bwa"]
`;
const SCENARIO = `[network]
latency = "50ms"
[[site]]
name = "a"
trace = "sample.swf"
load = 0.7
split = "partition"
from = "0s"
[[site]]
name = "b"
count = 2
cpus = 2
deadline = [1, 4]
sweep = { tasks = 3, runtime = "10m" }
[[site]]
name = "c"
cpus = 4
workload = { length = "2h", load = 0.5, users = 3 }
`;
writeFileSync('sample.swf', SWF);

const asFile =
  <Value>(name: string, read: (path: string) => Value): ((bytes: Buffer) => Value) =>
  (bytes: Buffer) => {
    writeFileSync(name, bytes);
    return read(name);
  };
/** The ways in which spreadsheets and editors save a table. */
const savedForms = (text: string, separator: string): Target['samples'] => [
  text,
  `\uFEFF${text.replaceAll(separator, ',').replaceAll('\n', '\r\n')}`,
  text.replace(/.+/g, (line) => `"${line.replaceAll(separator, '";"')}"`),
  text.replaceAll(separator, '\t'),
  Buffer.from(`\uFEFF${text}`, 'utf16le'),
];
const fileTarget = <Value>(
  samples: Target['samples'],
  read: Target<Value>['read'],
  check: (value: Value) => unknown,
): Target => target({ samples, maxBytes: 2 ** 18, read, refusals: [UserError], check });

export const fileTargets: Record<string, Target> = {
  'job-file': fileTarget(
    [
      ...filesIn('examples/modules', '.toml'),
      'env = { A = "b" }\nmem = "1G"\n[modules.a]\ncommand = ["x"]\narray = "1-9%2"\ntime = "1h"\nverify = 0.9\n',
    ],
    (bytes) => parseJobFile(bytes, 'job.toml'),
    assertFinite,
  ),
  config: fileTarget(
    [CONFIG, ...['process', 'slurm', 'pool'].map((backend) => configText({ name: 'a', cpus: 2, backend }))],
    (bytes) => parseConfig(decodeText(bytes), 'intertie.toml'),
    // Only retention and quotas may be without end.
    ({ retention: _, quota: __, ...rest }) => assertFinite(rest),
  ),
  scenario: {
    ...fileTarget([SCENARIO], asFile('scenario.toml', loadScenario), ({ sites }) =>
      assertFinite(sites.map((site) => ({ ...site, jobs: site.jobs.slice(0, 100) }))),
    ),
    // A few lines may rightly ask for millions of jobs.
    slowMs: 15_000,
  },
  swf: fileTarget([...savedForms(SWF, ' '), gzipSync(SWF)], asFile('log', readLog), assertFinite),
  sacct: fileTarget(savedForms(SACCT, '|'), asFile('log', readLog), assertFinite),
  'sample-sheet': fileTarget(
    ['"id" "r1"\n"1" "a \\"b\\"" "a.fq"\n', ...savedForms('id|r1\nS1|a.fq\nS2|b.fq\n', '|')],
    (bytes) => parseSheet(bytes, 'samples.csv', new Set(['id'])),
    ({ columns, rows }) =>
      assert(rows.length > 0 && rows.every(({ cells }) => cells.length === columns.length)),
  ),
  'user-list': fileTarget(
    ['alice\n# staff\nbob\n', ...savedForms('Class list\nName|User\nA. B.|alice\nC|bob\n', '|')],
    (bytes) => readUserList(bytes, 'users.csv'),
    (users) => assert(users.length > 0 && !users.includes('')),
  ),
};
