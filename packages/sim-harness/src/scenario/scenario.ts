import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { decodeText, formatDuration, readToml, UserError } from '@intertie/common';
import { range, sumBy } from 'es-toolkit';
import type { Log } from '../traces/log.ts';
import { readLog } from '../traces/read-log.ts';
import { addSitesFromLog } from './from-log.ts';
import { generated } from './generated.ts';
import type { Scenario, Site } from './model.ts';
import { MAX_SITES, type SiteSettings, scenarioSchema } from './schema.ts';

const MANUAL = 'docs/administrators/simulating.md';
const MAX_SCENARIO_BYTES = 2 ** 20;
const MAX_GENERATED_JOBS_IN_ALL = 5_000_000;
const MIN_JOBS_FOR_SPAN = 20;

export async function loadScenario(path: string): Promise<Scenario> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile())
    throw new UserError(`There is no scenario file ${path}. ${MANUAL} shows how to write one.`);
  if (stats.size > MAX_SCENARIO_BYTES || /\.(swf|sacct|gz)$/.test(path)) {
    throw new UserError(
      `${path} is not a scenario. Write a TOML file that names it as a site's trace (see ${MANUAL}).`,
    );
  }
  const { network, site: entries } = readToml(decodeText(await readFile(path)), scenarioSchema, path, MANUAL);
  const scenario: Scenario = { name: basename(path, '.toml'), network, sites: [], skipped: {}, notes: [] };
  const logs = new Map<string, Log>();
  const sites = entries.flatMap(copiesOf);
  if (sites.length > MAX_SITES)
    throw new UserError(`${path} makes ${sites.length} sites, and the limit is ${MAX_SITES}. Lower a count.`);
  // A sweep's size is known before it is made, and a workload's only after.
  let generatedJobs = sumBy(sites, ({ sweep }) => sweep?.tasks ?? 0);
  for (const site of sites) {
    if (generatedJobs > MAX_GENERATED_JOBS_IN_ALL) {
      throw new UserError(
        `${path} makes over ${MAX_GENERATED_JOBS_IN_ALL} jobs in all. Lower a count, or shorten a workload or a sweep.`,
      );
    }
    if (site.trace === undefined) {
      const jobs = generated(site);
      if (site.workload) generatedJobs += jobs.length;
      scenario.sites.push({ ...site, cpus: site.cpus ?? 1, jobs });
      continue;
    }
    const trace = resolve(dirname(path), site.trace);
    const key = JSON.stringify([trace, site.columns]);
    const log = logs.get(key) ?? (await readLog(trace, site.columns));
    logs.set(key, log);
    addSitesFromLog(scenario, site, log);
  }
  const problem = scenarioProblem(scenario);
  if (problem) throw new UserError(`${path}: ${problem}`);
  scenario.notes.push(...overlapNotes(scenario.sites));
  return scenario;
}

function copiesOf(site: SiteSettings): SiteSettings[] {
  if (site.count === undefined) return [site];
  return range(site.count).map((at) => ({ ...site, name: `${site.name.slice(0, 58)}-${at + 1}` }));
}

/** Sites whose logs are busy at different times would each borrow an empty cluster, and overstate the gain. */
function overlapNotes(sites: readonly Site[]): string[] {
  const spans = sites
    .filter(({ jobs, split, sweep }) => jobs.length >= MIN_JOBS_FOR_SPAN && !split && !sweep)
    .map(({ name, jobs }) => {
      const percentile = (share: number): number => jobs[Math.floor(share * jobs.length)]?.submitMs ?? 0;
      const [fromMs, toMs] = [percentile(0.05), percentile(0.95)];
      const text = `${name} is busy from ${formatDuration(fromMs)} to ${formatDuration(toMs)}`;
      return { fromMs, toMs, text };
    });
  for (const one of spans) {
    const other = spans.find(
      ({ fromMs, toMs }) =>
        Math.min(toMs, one.toMs) - Math.max(fromMs, one.fromMs) < (one.toMs - one.fromMs) / 2,
    );
    if (other)
      return [
        `${one.text}, but ${other.text}, so idle CPUs will flatter sharing. Line them up with from and length.`,
      ];
  }
  return [];
}

function scenarioProblem({ sites }: Scenario): string | undefined {
  if (sites.length > MAX_SITES)
    return `it makes ${sites.length} sites, and the limit is ${MAX_SITES}. Split a smaller log.`;
  const repeated = sites.find(({ name }, at) => sites.findIndex((other) => other.name === name) < at);
  if (repeated) return `two sites are called ${repeated.name}. Rename one.`;
  const hosts = sites.filter(({ takes_guests }) => takes_guests);
  const unchecked = sites.find(
    (site) =>
      site.verify !== undefined &&
      site.jobs.some(({ cpus }) => !hosts.some((host) => host !== site && host.cpus >= cpus)),
  );
  if (unchecked)
    return `${unchecked.name} has verify, and a job that no other site could run. Add a site that is as wide.`;
  return sites.some(({ jobs }) => jobs.length > 0)
    ? undefined
    : 'no site has jobs. Give one a trace or a workload.';
}
