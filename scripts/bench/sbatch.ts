import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { HOME_AND_PARTNER, type TravelSites } from '../support/travel-sites.ts';
import { until } from '../support/until.ts';
import { median, medianOf, seconds } from './support/measure.ts';
import { record } from './support/record.ts';
import { withTravelSites } from './support/with-travel-sites.ts';

const IN_PROJECT = { cwd: '/home/ada/project' };
const SCRIPT = `#!/bin/bash
#SBATCH -c 2 -t 2:00:00
module load samtools
. ~/miniforge3/etc/profile.d/conda.sh
conda activate analysis
python -c "import numpy, sys, time; time.sleep(float(sys.argv[1])); print(numpy.pi)" "$1" >pi-$SLURM_JOB_ID
`;

function withBlockedQueue(use: (sites: TravelSites) => Promise<void>): Promise<void> {
  return withTravelSites(HOME_AND_PARTNER, async (sites) => {
    await sites.blockQueue();
    sites.write('ada', `${IN_PROJECT.cwd}/job.sh`, SCRIPT);
    await sites.run('ada', 'intertie allow ~/project ~/miniforge3');
    await use(sites);
  });
}

/** The jobs are held, so that only the command is timed. */
export function sbatchDelay(): Promise<void> {
  return withBlockedQueue(async (sites) => {
    // New sites keep both cores busy for a while, with their systems' fingerprints.
    await sites.run('ada', 'intertie sbatch --hold job.sh 0; sleep 30', IN_PROJECT);
    const script = `TIMEFORMAT=%R; for run in {1..21}; do
      for command in sbatch 'intertie sbatch'; do time $command --hold job.sh 0 >/dev/null; done; done 2>&1`;
    const times = (await sites.run('ada', script, IN_PROJECT)).split('\n').map(Number);
    const [plain = [], ours = []] = [0, 1].map((side) => times.filter((_, at) => at % 2 === side));
    record('sbatch, s', median(plain));
    record('intertie sbatch takes longer by, s', median(ours) - median(plain), { atMost: 0.2 });
    record('its slowest call, s', Math.max(...ours));
  });
}

export function sbatchTurnaround(): Promise<void> {
  return withBlockedQueue(async (sites) => {
    const submitAndWait = (runtimeSeconds: number): Promise<number> =>
      seconds(async () => {
        const id = await sites.run('ada', `intertie sbatch --parsable job.sh ${runtimeSeconds}`, IN_PROJECT);
        const isComplete = (): boolean =>
          sites.completions().some(({ JobId, JobState }) => JobId === id && JobState === 'COMPLETED');
        await until(isComplete, { timeoutMs: 300_000 });
      });
    record('a job of no length, with nothing cached, s', await submitAndWait(0));
    record('a job of one minute, s', await medianOf(3, () => submitAndWait(60)), { atMost: 90 });
  });
}

const WATCH_SECONDS = 120;

/** Each copy runs for an hour, so once the partner is full nothing changes. Slurm's commands note each call. */
export function sbatchLargeArray(): Promise<void> {
  return withBlockedQueue(async (sites) => {
    for (const name of ['squeue', 'scontrol', 'sinfo', 'scancel']) {
      const counting = `#!/bin/sh\necho >>/home/ada/calls\nexec /usr/bin/${name} "$@"\n`;
      sites.write('ada', `/home/ada/counting/${name}`, counting, 0o755);
    }
    const calls = (): number => readFileSync(sites.outside('/home/ada/calls')).length;
    await sites.run('ada', 'PATH=~/counting:$PATH intertie sbatch -a 1-10000 job.sh 3600', IN_PROJECT);
    await sleep(90_000);
    const callsBefore = calls();
    await sleep(1000 * WATCH_SECONDS);
    record('calls to Slurm in ten seconds', ((calls() - callsBefore) * 10) / WATCH_SECONDS, { atMost: 1 });
    const peak = await sites.run('ada', `grep VmHWM /proc/$(pgrep -u ada -x node)/status`);
    record("the agent's peak, MB", (Number(/\d+/.exec(peak)) * 1024) / 1e6, { atMost: 150 });
    const copies = await sites.run('root', 'pgrep -c -u partner-gateway -x python');
    record('copies that run', Number(copies), { atLeast: 1 });
  });
}
