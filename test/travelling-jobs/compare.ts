// Runs the same jobs on two like machines, with plain sbatch and with ours, and gives what each run left.
import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TravelSites } from '../../scripts/support/travel-sites.ts';
import { until } from '../../scripts/support/until.ts';
import { effectsIn } from './effects.ts';

const USER_DIRS = ['/home/ada', '/scratch/ada'];
const PATIENCE = { everyMs: 1_000, timeoutMs: 600_000 };

/**
 * A job is `{name, dir, submit}`. `submit` is shell that calls `$SBATCH`, and prints the ids of its Slurm jobs.
 * `whileWaiting(sites, ids, isOurs)` is called while the queue is blocked. `afterwards` is shell for when all have ended.
 */
export async function runBothWays(jobs, { prepareMachine, prepareFiles }) {
  const machines = [0, 1].map(() => new TravelSites(mkdtempSync(join(tmpdir(), 'intertie-test-'))));
  const [forPlain, forOurs] = machines;
  try {
    await Promise.all(machines.map(async (sites) => sites.up().then(prepareMachine)));
    await prepareFiles(forOurs);
    for (const dir of USER_DIRS) execFileSync('cp', ['-aT', forOurs.outside(dir), forPlain.outside(dir)]);
    const [plain, ours] = await Promise.all(machines.map((sites) => runAll(sites, jobs, sites === forOurs)));
    return { plain, ours };
  } finally {
    for (const sites of machines) await sites.remove();
  }
}

async function runAll(sites, jobs, isOurs) {
  await sites.blockQueue();
  const idsByJob = new Map();
  const watchers = [];
  for (const job of jobs) {
    const script = `set -e; SBATCH='${isOurs ? 'intertie ' : ''}sbatch --parsable'\n${job.submit}`;
    const ids = (await sites.run('ada', script, { cwd: job.dir })).split('\n');
    idsByJob.set(job.name, ids);
    watchers.push(job.whileWaiting?.(sites, ids, isOurs));
  }
  await Promise.all(watchers);

  const fates = {};
  if (isOurs) for (const [name, ids] of idsByJob) fates[name] = await fateOf(sites, ids);
  await sites.unblockQueue();
  await until(async () => (await sites.run('ada', 'squeue -h --me')) === '', PATIENCE);
  for (const { dir, afterwards } of jobs) if (afterwards) await sites.run('ada', afterwards, { cwd: dir });

  const names = new Map([...idsByJob].flatMap(([name, ids]) => ids.map((id, at) => [id, `${name} ${at}`])));
  return { fates, endings: endingsOf(sites, names), effects: effectsIn(sites, USER_DIRS, names) };
}

export async function explain(sites, id) {
  return JSON.parse(await sites.run('ada', `intertie explain --slurm ${id} --json`));
}

/** "travelled" if Slurm saw all the jobs end while its queue was blocked, or else the reason that `explain` gives. */
async function fateOf(sites, ids) {
  for (const id of ids) {
    const hasEnded = async () => (await sites.run('ada', `squeue -h -j ${id}`)) === '';
    const homeReason = async () =>
      (await explain(sites, id)).parts.find(({ state }) => state === 'home')?.reason;
    await until(async () => (await hasEnded()) || (await homeReason()) !== undefined, {
      ...PATIENCE,
      what: `job ${id} has travelled, or stays at home`,
    });
    if (sites.completions().some(({ JobId, JobState }) => JobId === id && JobState === 'CANCELLED'))
      return 'cancelled';
    const reason = await homeReason();
    if (reason) return [reason.kind, reason.subject].filter(Boolean).join(' ');
  }
  return 'travelled';
}

/** The last state and exit code that Slurm logged for each job and task. */
function endingsOf(sites, names) {
  const endings = {};
  for (const { JobId, ArrayJobId = JobId, ArrayTaskId = '', Name, JobState, ExitCode } of sites.completions())
    if (names.has(ArrayJobId))
      endings[`${names.get(ArrayJobId)} ${ArrayTaskId}`] = { Name, JobState, ExitCode };
  return endings;
}

/** `INTERTIE_TEST_JOBS=fit,train` runs only those jobs. */
export function isChosen({ name }) {
  return process.env.INTERTIE_TEST_JOBS?.split(',').includes(name) ?? true;
}
