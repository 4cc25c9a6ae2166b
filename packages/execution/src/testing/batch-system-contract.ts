import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { FOREVER, launch } from './site.ts';

/**
 * What the shared batch code relies on in every `BatchSystem`. `makeCluster` returns an idle cluster with one node of
 * two CPUs. Its `connect(self)` gives the batch system as the gateway with that id sees it, and `unreachable()` one
 * whose commands fail.
 */
export function batchSystemContract(name, makeCluster) {
  const request = (key, script, { cpus = 2, ...more } = {}) => ({
    launch: launch(key, '', { needs: { cpus, memoryBytes: 0, gpus: 0, tags: [] } }),
    queue: {},
    spansNodes: false,
    jobLimitMs: 600_000,
    holdMs: 0,
    excludedNodes: [],
    owner: 'ada@a',
    dir: scratchDir(),
    script: `#!/bin/sh\n${script}\n`,
    ...more,
  });
  const connected = async () => {
    const cluster = await makeCluster();
    // A cluster that the tests share still lists the jobs of earlier ones, so each test is another gateway.
    const self = scratchDir().replace(/\W/g, '');
    const system = cluster.connect(self);
    const expectJob = (key) =>
      expect.poll(async () => (await system.list()).own.find((job) => job.key === key));
    return { cluster, self, system, expectJob };
  };

  describe(`${name} as a batch system`, () => {
    test('lists its nodes, and counts a running job against them', async () => {
      const { system, expectJob } = await connected();
      const idle = {
        cpus: 2,
        allocatedCpus: 0,
        free: { cpus: 2 },
        inDefaultPartition: true,
        partitionIsUp: true,
      };
      const node = async () => (await system.list()).nodes.find((each) => each.inDefaultPartition);
      await expect.poll(node).toMatchObject(idle);
      const { id } = await system.submit(request('t', FOREVER, { cpus: 1 }));
      await expectJob('t').toMatchObject({ id, state: 'running', nodeList: (await node()).name });
      expect(await node()).toMatchObject({ allocatedCpus: 1, free: { cpus: 1 } });
      expect((await system.list()).queue).toMatchObject([
        { id, state: 'running', cpus: 1, jobLimitMs: 600_000, partitions: [(await node()).partition] },
      ]);
    });

    test('a job waits for busy nodes, and starts when the one before it is cancelled', async () => {
      const { system, expectJob } = await connected();
      const { id } = await system.submit(request('first', FOREVER));
      await expectJob('first').toMatchObject({ state: 'running' });
      await system.submit(request('second', 'exit 3'));
      await expectJob('second').toMatchObject({ state: 'waiting', reason: { kind: 'busy-nodes' } });
      await system.cancel([id]);
      await expectJob('first').toMatchObject({ state: 'ended', end: { kind: 'cancelled' } });
      await expectJob('second').toMatchObject({ state: 'ended', end: { kind: 'exited' } });
      expect((await system.list()).queue).toEqual([]);
    });

    test('a gateway finds its jobs by their keys after a restart, and never those of another gateway', async () => {
      const { cluster, self, system } = await connected();
      const { id } = await system.submit(request('t', FOREVER));
      expect((await cluster.connect(self).list()).own).toMatchObject([{ key: 't', id }]);
      expect(await cluster.connect('another').list()).toMatchObject({ own: [], queue: [{ id }] });
    });

    test("a signal reaches the job's script, and does not cancel the job", async () => {
      const { system, expectJob } = await connected();
      const job = request('t', `trap 'exit 0' USR1; : >up; while :; do sleep 0.1; done`);
      const { id } = await system.submit(job);
      await expect.poll(() => existsSync(`${job.dir}/up`)).toBe(true);
      await system.cancel([id], 'USR1');
      await expectJob('t').toMatchObject({ end: { kind: 'exited' } });
    });

    test('refuses a job for an unknown partition, and queues nothing', async () => {
      const { system } = await connected();
      const answer = await system.submit(request('t', 'true', { queue: { partition: 'nope' } }));
      expect(answer).toMatchObject({
        kind: 'refused',
        reason: { text: expect.stringMatching(/partition/i) },
      });
      expect((await system.list()).own).toEqual([]);
    });

    test('while it cannot be reached, listing rejects, no job is said to be refused, and cancelling resolves', async () => {
      const system = (await makeCluster()).unreachable();
      await expect(system.list()).rejects.toThrow(/connect/);
      expect((await system.submit(request('t', 'true'))).kind).toMatch(/^(not-now|sent)$/);
      await expect(system.cancel(['1'])).resolves.toBeUndefined();
    });
  });
}
