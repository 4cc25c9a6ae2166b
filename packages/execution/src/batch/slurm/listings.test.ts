import { expect, test } from 'vitest';
import { readJobId, readNodes, readOwnJobs, readQueue } from './listings.ts';

test.each([
  ['12\n', '12'],
  ['12;c3\n', '12'],
  ['Submitted batch job 12\n', '12'],
  ['Submitted batch job 12 on cluster 7\r\n', '12'],
  ['sbatch: Warning: 3 days of allocation left\n12;hpc2\n', '12'],
  ['Submitted batch job 12\n40\n', '12'],
  ['40\n12\n', undefined],
  ['cluster7\n', undefined],
  ['', undefined],
])('sbatch printing %j gives the id %s', (text, id) => {
  expect(readJobId(text)).toBe(id);
});

test('nodes are read with their GPUs, and offer nothing while drained, down or out of memory', () => {
  const nodes = readNodes(`CLUSTER: c3
g1|gpu|8/24/0/32|192000|64000|gpu:a100:4(S:0-1),nic:2|gpu:a100:3(IDX:0,2-3),nic:0|mix|2-00:00:00|up|
c1|batch*|4/0/12/16|64000|0|(null)|gpu:0|drng|infinite|up|
c2|batch*|0/16/0/16|64000|0|(null)|gpu:0|idle*|infinite|up|
c3|batch*|1/15/0/16|64000|64000|(null)|gpu:0|mix|infinite|up|
c4|batch*|0/16/0/16|64000|0|gpu:2|gpu:(null):0(IDX:N/A)|idle~|infinite|up|
`);
  expect(nodes[0]).toMatchObject({
    gpus: 4,
    maxMs: 172_800_000,
    free: { cpus: 24, gpus: 1, memoryBytes: 128_000 * 2 ** 20 },
  });
  expect(nodes.slice(1).map(({ free }) => free?.cpus)).toEqual([undefined, undefined, 0, 16]);
  expect(nodes[4]).toMatchObject({
    partition: 'batch',
    inDefaultPartition: true,
    maxMs: undefined,
    free: { gpus: 2 },
  });
});

test('a job that is being set up counts neither as waiting nor as running', () => {
  expect(readQueue('9|CONFIGURING|2|N/A|10:00|0:00|a|None\n')).toMatchObject([{ state: 'changing' }]);
});

test('a queue is read with and without planned starts and limits', () => {
  const text =
    '7_[1-9]|PENDING|4|1700000000|1-02:00:00|0:00|a,b|Priority\n8|RUNNING|2|N/A|UNLIMITED|1:05|a|None\n';
  expect(readQueue(text)).toMatchObject([
    {
      cpus: 4,
      startsAtMs: 1.7e12,
      jobLimitMs: 93_600_000,
      partitions: ['a', 'b'],
      reason: { kind: 'busy-nodes', text: 'Priority' },
    },
    { state: 'running', startsAtMs: undefined, jobLimitMs: undefined, elapsedMs: 65_000 },
  ]);
});

test("a job is found by the name that every release gives it, and the account's other jobs are left out", () => {
  const text = `5|PENDING|0:00||ada@physics:Zx81mQp4:site-1-7|Priority
6|PENDING|0:00||ada@physics:AnotherG:site-1-7|Priority
7|RUNNING|0:09|n1|backup|None
8|COMPLETING|0:09|n1|bob@b:Zx81mQp4:site-1-8|None
`;
  expect(readOwnJobs(text, 'Zx81mQp4')).toMatchObject([
    { id: '5', key: 'site-1-7', state: 'waiting' },
    { id: '8', key: 'site-1-8', state: 'changing', end: undefined },
  ]);
});
