// Replays three days of a real log on three real Slurm clusters, alone and with home's jobs free to travel.
import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { readLog } from '@intertie/sim-harness';
import { meanBy, sumBy, uniq } from 'es-toolkit';
import { gatewayAccount, type Layout, type TravelSites } from '../support/travel-sites.ts';
import { until } from '../support/until.ts';
import { trace, withLogs } from './support/public-logs.ts';
import { record } from './support/record.ts';
import { withTravelSites } from './support/with-travel-sites.ts';

const [CPUS, SPEED_UP, DAY_MS] = [338, 120, 86_400_000];
/**
 * Of all the log's days, replayed alone from an empty cluster, day 76 has the mean wait nearest to that of the whole
 * log. The partners get the same weekday, four and eight weeks later.
 */
const DAYS = { home: 76, second: 104, third: 132 };
const SITES = Object.keys(DAYS);
/** A full cluster has no CPU on which to deliver a result, so each site sets one aside, as the manual advises. */
const SETTINGS = '[slurm]\npoll = "2s"\n[travel]\ndelivery_partition = "delivery"';
const SCRIPT = '#!/bin/bash\nhostname\nsleep "$1"\n';

/** Its times are sped up. */
interface Job {
  site: string;
  user: string;
  submitSeconds: number;
  runtimeSeconds: number;
  limitMinutes: number;
  cpus: number;
}

interface EndedJob extends Job {
  waitSeconds: number;
  hasTravelled: boolean;
}

export const sbatchReplay = withLogs(async () => {
  const jobs = await jobsOfAllSites();
  const [alone, federated] = await Promise.all([replay(jobs, 'sbatch'), replay(jobs, 'intertie sbatch')]);
  for (const site of SITES) {
    const isOfSite = (job: Job): boolean => job.site === site;
    const meanWait = ({ ended }: typeof alone): number =>
      meanBy(ended.filter(isOfSite), ({ waitSeconds }) => waitSeconds);
    record(`${site}: jobs`, jobs.filter(isOfSite).length);
    record('  that travelled', federated.ended.filter((job) => isOfSite(job) && job.hasTravelled).length);
    record('  mean wait alone, s', meanWait(alone));
    record('  federated, s', meanWait(federated), site === 'home' ? { atMost: meanWait(alone) / 2 } : {});
  }
  const work = (some: Job[]): number => sumBy(some, ({ cpus, runtimeSeconds }) => cpus * runtimeSeconds);
  const lost = federated.guestCpuSeconds - work(federated.ended.filter(({ hasTravelled }) => hasTravelled));
  const total = work(jobs.filter(({ site }) => site === 'home')) + lost;
  record("% of home's CPU time on dropped copies", (100 * federated.droppedCpuSeconds) / total, {
    atMost: 5,
  });
  record("with all copies' setting up and collecting, by Slurm's own log", (100 * lost) / total);
});

async function jobsOfAllSites(): Promise<Job[]> {
  const log = await readLog(trace('CTC-SP2-1996-3.1-cln'));
  return Object.entries(DAYS).flatMap(([site, day]) =>
    log.jobs.flatMap(({ submitMs, runtimeMs = 0, limitMs = 0, requestedCpus, allocatedCpus = 0, user }) => {
      const cpus = requestedCpus ?? allocatedCpus;
      if (Math.floor(submitMs / DAY_MS) !== day || runtimeMs <= 0 || limitMs <= 0 || !cpus || cpus > CPUS)
        return [];
      return {
        site,
        cpus,
        user: `${site}${user}`,
        submitSeconds: (submitMs % DAY_MS) / SPEED_UP / 1000,
        runtimeSeconds: Math.min(runtimeMs, limitMs) / SPEED_UP / 1000,
        // Slurm counts whole minutes, and a job needs a moment to start.
        limitMinutes: Math.ceil((limitMs / SPEED_UP + 5_000) / 60_000),
      };
    }),
  );
}

function replay(
  jobs: Job[],
  homeCommand: string,
): Promise<{ ended: EndedJob[]; guestCpuSeconds: number; droppedCpuSeconds: number }> {
  const usersOf = (site: string): string[] =>
    uniq(jobs.filter((job) => job.site === site).map(({ user }) => user));
  const layout: Layout = {
    sites: SITES.map((name) => ({
      name,
      backend: 'slurm',
      cpus: [CPUS],
      hasDeliveryNode: true,
      toml: SETTINGS,
    })),
    users: Object.fromEntries(SITES.map((site) => [site, usersOf(site)])),
  };
  return withTravelSites(layout, async (sites) => {
    // The jobs load no modules, and setting those up would slow each login.
    await sites.run('root', 'rm /etc/profile.d/modules.sh; sed -i /^module/d /etc/profile.d/site.sh');
    for (const user of SITES.flatMap(usersOf)) sites.write(user, `/home/${user}/project/job.sh`, SCRIPT);
    for (const user of usersOf('home')) await sites.run(user, 'intertie allow ~/project');
    const commandOf = ({ site }: Job): string => (site === 'home' ? homeCommand : 'sbatch');
    const submitted = await Promise.all(jobs.map((job) => submitInTime(sites, job, commandOf(job))));
    const endings = (): Map<string, Record<string, string>> =>
      new Map(
        SITES.flatMap((site) =>
          sites.completions(site).map((line) => [`${site} ${line.JobId}`, line] as const),
        ),
      );
    const haveEnded = (all = endings()): boolean =>
      submitted.every(({ site, id }) => all.get(`${site} ${id}`)?.JobState === 'COMPLETED');
    await until(() => haveEnded(), { what: 'all jobs are complete', everyMs: 5_000, timeoutMs: 3_600_000 });

    const lines = endings();
    const ended = submitted.map(({ id, ...job }) => {
      const log = readFileSync(sites.outside(`/home/${job.user}/project/slurm-${id}.out`), 'utf8');
      const { EndTime } = lines.get(`${job.site} ${id}`) ?? {};
      // Slurm's log cuts off the fraction of a second.
      const waitSeconds = secondsOf(EndTime) + 0.5 - job.submittedAt / 1000 - job.runtimeSeconds;
      return { ...job, waitSeconds, hasTravelled: log.trim() !== hostname() };
    });
    const guestCpuSeconds = sumBy(
      SITES.flatMap((site) =>
        sites.completions(site).filter(({ UserId }) => UserId?.startsWith(gatewayAccount(site))),
      ),
      ({ ProcCnt, StartTime, EndTime }) => Number(ProcCnt) * (secondsOf(EndTime) - secondsOf(StartTime) || 0),
    );
    const summaries = await Promise.all(SITES.map((site) => sites.administer(site, 'travel --json')));
    const droppedCpuSeconds = sumBy(summaries, (summary) => JSON.parse(summary).droppedCpuMs / 1000);
    return { ended, guestCpuSeconds, droppedCpuSeconds };
  });
}

async function submitInTime(
  sites: TravelSites,
  job: Job,
  command: string,
): Promise<Job & { id: string; submittedAt: number }> {
  await sleep(1000 * job.submitSeconds);
  const submittedAt = Date.now();
  const words = `--parsable -c ${job.cpus} -t ${job.limitMinutes} job.sh ${job.runtimeSeconds}`;
  return { ...job, submittedAt, id: await sites.run(job.user, `${command} ${words}`, { cwd: 'project' }) };
}

function secondsOf(localTime = ''): number {
  return Date.parse(localTime) / 1000;
}
