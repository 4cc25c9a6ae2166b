import { basename } from 'node:path';
import { jobRequest, type ParsedJobRequest } from '@intertie/api';
import { THIS_PLATFORM, UserError } from '@intertie/common';
import { countIndices, type JobSpec, type TaskInputs } from '@intertie/core';
import { featuresOfOptions, featureTag, jobPolicy, type SiteId, taskOptions } from '@intertie/protocol';
import type { Services } from '../../http/services.ts';
import { logFilesProblem } from '../results/log-files.ts';

type Site = Pick<Services, 'self' | 'engine'>;

/** A job as the core takes it. */
export interface Prepared {
  spec: JobSpec;
  taskInputs: TaskInputs[];
}

/** A job's whole description, but for its files and the jobs that it waits for. */
export function bareSpecOf(request: ParsedJobRequest, owner: string, site: Site): JobSpec {
  const { command, env, outputs, cpus, gpus, memoryBytes = 0, ranks, tags, indices, logFiles } = request;
  if (request.interactive && countIndices(indices) > 1)
    throw new UserError('Only a job of one task can be interactive.');
  const problem = logFiles && logFilesProblem(logFiles);
  if (problem) throw new UserError(problem);
  // A program built for one platform rarely runs on another, so a job keeps to this site's unless it says otherwise.
  const platform =
    request.platform ?? site.engine.gateway.view.profile().nodeClasses[0]?.platform ?? THIS_PLATFORM;
  const needs = {
    cpus: ranks * cpus,
    gpus: ranks * gpus,
    memoryBytes: ranks * memoryBytes,
    ranks: ranks > 1 ? ranks : undefined,
    tags: [...tags, ...featuresOfOptions(request).map(featureTag)],
    platform: platform === 'any' ? undefined : platform,
  };
  const name = request.name ?? basename(command[0] ?? '').slice(0, 60);
  // Parsing takes one group of options out of the request, whole.
  const options = taskOptions.parse(request);
  const work = {
    ...options,
    owner,
    command,
    env,
    outputs,
    needs,
    exactOutputs: true,
    soleTask: countIndices(indices) === 1 || undefined,
  };
  const travel = { work, sites: sitesOf(request, site), forward: request.forward || undefined };
  return {
    ...jobPolicy.parse(request),
    name,
    ...travel,
    audience: site.engine.gateway.view.audienceOf(travel),
    indices,
    objective: request.objective === 'time' ? undefined : request.objective,
  };
}

/** The names of the partners that a job of this user may go to, if it opts in. */
export function partnersOpenTo(owner: string, site: Site): string[] {
  const { view, members } = site.engine.gateway;
  const spec = bareSpecOf(jobRequest.parse({ command: ['true'], forward: true }), owner, site);
  return view
    .recipientsOf(spec)
    .peers.map((peer) => members.nameOf(peer))
    .sort();
}

function sitesOf({ sites, localOnly }: ParsedJobRequest, { self, engine }: Site): SiteId[] | undefined {
  const { members } = engine.gateway;
  if (localOnly && sites)
    throw new UserError('--local-only and --sites contradict each other. Give one of them.');
  if (localOnly) return [self];
  return (
    sites &&
    [...new Set(sites)].map((name) => {
      const site = members.siteNamed(name);
      if (site) return site;
      const known = [members.nameOf(self), ...members.all().map((member) => member.name)];
      throw new UserError(
        `No site is called ${JSON.stringify(name)}. Choose from: ${known.slice(0, 30).join(', ')}.`,
      );
    })
  );
}
