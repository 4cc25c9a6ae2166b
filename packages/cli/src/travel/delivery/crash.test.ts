// Kills the real shell script and the agent's real code at each of their steps, on real files.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { WITH_OWN_MOUNTS } from '@intertie/sim-harness';
import { buildSync } from 'esbuild';
import { beforeAll, expect, inject, test, vi } from 'vitest';
import { TravelState } from '../state/travel-state.ts';
import { lockDir } from './layout.ts';
import { Example, LOG, treeOf } from './testing/example.ts';
import { armShims, disarmShims, NODE_KILLER, shimsFor } from './testing/kill-points.ts';
import { REQUEST } from './testing/mock-slurm.ts';
import { withUserLock } from './user-lock.ts';

// Each loop makes dozens of whole deliveries, which a busy machine cannot do within the usual limit.
vi.setConfig({ testTimeout: 600_000 });

const KEPT = ['644 f\n', '644 old\n', '644 t\n'];

/** This only waits, so it goes on beside the other tests. */
let lapse = Promise.resolve([]);
beforeAll(() => {
  const state = new TravelState('test', mkdtempSync(join(tmpdir(), 'lock-')));
  const token = join(lockDir(state), 'another-node.1.1');
  mkdirSync(token, { recursive: true });
  const beat = sleep(2_000).then(() => {
    writeFileSync(join(token, 'beats'), '1\n');
    return performance.now();
  });
  lapse = Promise.all([beat, withUserLock(state, () => performance.now())]);
});

/** Plays Slurm and an agent until the job has ended and its delivery is settled. */
async function runToTheEnd(example) {
  for (let round = 0; round < 10; round++) {
    const { isSettled } = await example.settle();
    if (example.slurm.get('1', 'JobState') === 'PENDING') await example.runJob();
    else if (isSettled) return;
  }
  throw new Error('the delivery was never settled');
}

function bundleAgent() {
  const outfile = join(mkdtempSync(join(tmpdir(), 'agent-')), 'agent.cjs');
  const contents = "import { main } from './testing/agent-process.ts'; main(process.argv.slice(2));";
  buildSync({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    platform: 'node',
    outfile,
  });
  return outfile;
}

const RECOVERIES = {
  'the job, requeued after a failure of its node': async (example) => {
    example.sh('scontrol requeue 1');
    expect(await example.runJob()).toBe('COMPLETED');
  },
  'the next holder of the lock': async (example, copy) => {
    const seen = await withUserLock(example.state, () => treeOf(example.work));
    expect([copy.before, copy.after]).toContainEqual(seen);
    await runToTheEnd(example);
  },
  'the agent, when Slurm has forgotten the job': async (example) => {
    const record = join(example.state.submissionDir('s'), 'claims/1.0');
    // Until it commits, a job that was killed cannot be told from one that was cancelled.
    if (!readdirSync(record).includes('outcome')) return runToTheEnd(example);
    renameSync(join(example.slurm.dir, '1'), join(example.slurm.dir, 'forgotten'));
    expect(await example.settle()).toEqual({ kind: 'delivered', isSettled: true });
  },
};

test.each(Object.keys(RECOVERIES))('a job killed at any step is finished by %s', async (recovery) => {
  const programs = new Set();
  for (let step = 0; ; step++) {
    const example = new Example();
    const copy = example.everyChange();
    await example.offer(copy);
    for (const [name, script] of shimsFor(example.dir, 'kill -9 0')) example.slurm.install(name, script);
    armShims(example.dir, step);
    await example.runJob();
    const program = disarmShims(example.dir);
    if (!program) break;
    programs.add(program);
    await RECOVERIES[recovery](example, copy);
    const found = [treeOf(example.work), example.log(), example.runs(), example.held()];
    expect(found, `killed at step ${step}, ${program}`).toEqual([copy.after, LOG, '', KEPT]);
  }
  expect([...programs]).toEqual(expect.arrayContaining(['ln', 'mv', 'chmod', 'touch', 'tail']));
});

test('a job killed at any step of giving its request back runs its script once, at full size', async () => {
  for (let step = 0; ; step++) {
    const example = new Example({ elsewhere: true });
    await example.offer(example.everyChange());
    example.sh(`echo edited >data/in; cp '${example.slurm.bin}/scontrol' '${example.dir}'`);
    const [[, shim], ...shims] = shimsFor(example.dir, 'kill -9 0');
    shims.push(['scontrol', shim.replaceAll('/usr/bin/cat', join(example.dir, 'scontrol'))]);
    for (const [name, script] of shims) example.slurm.install(name, script);
    armShims(example.dir, step);
    await example.runJob();
    if (!disarmShims(example.dir)) return expect(step).toBeGreaterThan(8);
    await runToTheEnd(example);
    const found = [example.runs(), example.slurm.request('1'), readdirSync(example.work)];
    expect(found, `killed at step ${step}`).toEqual([
      '4000 0\n',
      REQUEST,
      ['data', 'out', 'result', 'tmp', 'tool', 'was-file'],
    ]);
  }
});

test('an agent killed at any step leaves a job that delivers or runs whole, and leaves nothing else', async () => {
  const agent = bundleAgent();
  const killer = `${agent}.killer.cjs`;
  writeFileSync(killer, NODE_KILLER);
  const endings = new Set();
  for (let step = 0, isKilled = true; isKilled; step++) {
    const example = new Example({ elsewhere: true });
    const copy = { changes: [example.file('a', 'a')] };
    writeFileSync(join(example.dir, 'request'), JSON.stringify(example.request(copy)));
    const words = ['--require', killer, agent, 'offer', join(example.dir, 'request')];
    isKilled = await promisify(execFile)(process.execPath, words, {
      env: { ...process.env, KILL_AT: String(step) },
    }).then(
      () => false,
      ({ signal }) => signal === 'SIGKILL',
    );
    expect(await example.runJob()).toBe('COMPLETED');
    const found = [treeOf(example.work), example.log(), example.runs(), example.held()];
    const ending = example.runs() ? [{}, '', '4000 0\n', []] : [{ a: '644 a' }, LOG, '', []];
    expect(found, `killed at step ${step}`).toEqual(ending);
    expect(await example.settle()).toMatchObject({ isSettled: true });
    endings.add(`${example.runs() ? 'ran' : 'delivered'} with ${example.slurm.get('1', 'NumCPUs')} CPUs`);
  }
  expect([...endings]).toEqual(['ran with 4 CPUs', 'delivered with 4 CPUs', 'delivered with 1 CPUs']);
});

test.skipIf(!inject('smallDisk'))(
  'a result that fills the disk is dropped, and leaves it empty',
  async () => {
    const example = new Example();
    const request = join(example.dir, 'request');
    writeFileSync(
      request,
      JSON.stringify(example.request({ changes: [example.file('large', 'x'.repeat(2 ** 20))] })),
    );
    const script = 'mount -t tmpfs -o size=64k tmpfs "$0" && "$@" && ls -A "$0"';
    const [program, ...words] = [...WITH_OWN_MOUNTS, 'sh', '-c', script, example.work];
    const { stdout } = await promisify(execFile)(program, [
      ...words,
      process.execPath,
      bundleAgent(),
      'offer',
      request,
    ]);
    expect(JSON.parse(stdout)).toEqual({ kind: 'no-room-for-result', subject: example.work });
  },
);

test('the lock of a holder on another node lapses once its heartbeat stops', async () => {
  const [beatMs, takenMs] = await lapse;
  expect(takenMs - beatMs).toBeGreaterThan(19_000);
});
