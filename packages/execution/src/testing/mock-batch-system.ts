import { spawn } from 'node:child_process';
import { onTestFinished } from 'vitest';

const CPUS = 2;
const BUSY = { kind: 'busy-nodes', text: 'no free CPU' };

/** A batch system that is not Slurm: one node, whose jobs are processes of this machine, started first come, first served. */
export function mockCluster() {
  const jobs = [];
  const busyCpus = () => jobs.reduce((sum, job) => sum + (job.state === 'running' ? job.cpus : 0), 0);
  const end = (job, kind) => {
    job.state = 'ended';
    job.end ??= { kind, state: kind, cause: 'vanished', detail: `its job ${kind}` };
    startNext();
  };
  const startNext = () => {
    const job = jobs.find(({ state }) => state === 'waiting');
    if (!job || busyCpus() + job.cpus > CPUS) return;
    job.state = 'running';
    job.process = spawn('/bin/sh', ['-c', job.script], { cwd: job.dir, detached: true, stdio: 'ignore' });
    job.process.on('error', () => end(job, 'other')).on('exit', () => end(job, 'exited'));
    startNext();
  };
  const cancel = async (ids, signal) => {
    for (const job of jobs.filter(({ id, end }) => ids.includes(id) && !end)) {
      const name = Number(signal) || `SIG${signal ?? 'KILL'}`;
      if (job.process?.pid) process.kill(-job.process.pid, name);
      if (!signal) end(job, 'cancelled');
    }
  };
  onTestFinished(() => cancel(jobs.map(({ id }) => id).reverse()));

  const connect = (self) => ({
    name: 'Mock',
    section: 'mock',
    cure: 'Start it.',
    nodeList: 'n1',
    gpuList: '',
    cancel,
    async submit({ launch, queue, jobLimitMs, dir, script }) {
      if (queue.partition) return { kind: 'refused', reason: { kind: 'other', text: 'no such partition' } };
      const id = `${jobs.length + 1}`;
      const listed = { reason: BUSY, partitions: ['main'], elapsedMs: 0, nodeList: 'n1' };
      jobs.push({
        ...listed,
        id,
        self,
        key: launch.key,
        cpus: launch.needs.cpus,
        state: 'waiting',
        jobLimitMs,
        dir,
        script,
      });
      startNext();
      return { kind: 'sent', id };
    },
    async list() {
      const size = { cpus: CPUS, memoryBytes: 2 ** 30, gpus: 0 };
      const use = { allocatedCpus: busyCpus(), free: { ...size, cpus: CPUS - busyCpus() } };
      const listed = jobs.map(({ process: _, ...job }) => job);
      return {
        own: listed.filter((job) => job.self === self),
        queue: listed.filter((job) => !job.end),
        nodes: [
          { name: 'n1', ...size, ...use, partition: 'main', inDefaultPartition: true, partitionIsUp: true },
        ],
      };
    },
  });
  const unreachable = () => ({
    ...connect('unreachable'),
    list: () => Promise.reject(new Error('cannot connect')),
    submit: async () => ({ kind: 'not-now', reason: { kind: 'other', text: 'cannot connect' } }),
  });
  return { connect, unreachable };
}
