import { basename } from 'node:path';
import { jobRequest, type ParsedJobRequest } from '@intertie/api';
import { THIS_PLATFORM, UserError } from '@intertie/common';
import { countIndices, type JobSpec, type Members, type Sharing, type SiteQueries } from '@intertie/core';
import {
  featuresOfOptions,
  featureTag,
  type JobPolicy,
  jobPolicy,
  type Needs,
  type SiteId,
  type TaskOptions,
  taskOptions,
} from '@intertie/protocol';
import { logFilesProblem } from '../results/log-files.ts';

/** These types group a request's fields: those that `build` converts, that say where it runs, and that are added later. */
type Converted = 'name' | 'command' | 'env' | 'outputs' | 'indices' | 'objective' | 'mounts' | keyof Needs;
type Routing = 'sites' | 'localOnly' | 'forward';
type AddedLater = 'after' | 'afterAny' | 'fromJobs' | 'directory' | 'inputs' | 'inputNames' | 'taskInputs';

// Options are copied as a group. This check fails to compile if any other request field is not listed above.
({}) satisfies Record<
  Exclude<keyof ParsedJobRequest, keyof (TaskOptions & JobPolicy) | Converted | Routing | AddedLater>,
  never
>;

/** Turns a request into a job's spec, except for its input files and the jobs that it waits for. */
export class SpecBuilder {
  constructor(
    private readonly self: SiteId,
    private readonly members: Members,
    private readonly site: SiteQueries,
    private readonly sharing: Sharing,
  ) {}

  build(request: ParsedJobRequest, owner: string): JobSpec {
    const { command, env, outputs, cpus, gpus, memoryBytes = 0, ranks, tags, indices, logFiles } = request;
    if (request.interactive && countIndices(indices) > 1)
      throw new UserError('Only a job of one task can be interactive.');
    const problem = logFiles && logFilesProblem(logFiles);
    if (problem) throw new UserError(problem);
    // A program built for one platform rarely runs on another, so a job keeps to this site's unless it says otherwise.
    const platform = request.platform ?? this.site.profile().nodeClasses[0]?.platform ?? THIS_PLATFORM;
    const needs = {
      cpus: ranks * cpus,
      gpus: ranks * gpus,
      memoryBytes: ranks * memoryBytes,
      ranks: ranks > 1 ? ranks : undefined,
      tags: [...tags, ...featuresOfOptions(request).map(featureTag)],
      platform: platform === 'any' ? undefined : platform,
      cpuLevel: request.cpuLevel,
      programs: request.programs,
      system: request.system,
      cpuModel: request.cpuModel,
    };
    const mounts = request.mounts?.map(({ path, tree, writable }) => ({
      path,
      tree,
      ...(writable && { writable }),
    }));
    if (mounts?.length) needs.tags.push(featureTag('mounts'));
    if (request.taskInputs[0]?.cells) needs.tags.push(featureTag('cells'));
    const name = request.name ?? basename(command[0] ?? '').slice(0, 60);
    // Parsing picks the task options out of the request, and drops its other fields.
    const options = taskOptions.parse(request);
    const work = {
      ...options,
      owner,
      command,
      env,
      outputs,
      needs,
      mounts: mounts?.length ? mounts : undefined,
      exactOutputs: true,
      soleTask: countIndices(indices) === 1 || undefined,
    };
    const routing = { work, sites: this.#sitesOf(request), forward: request.forward || undefined };
    return {
      ...jobPolicy.parse(request),
      name,
      ...routing,
      audience: this.sharing.audienceOf(routing),
      indices,
      objective: request.objective === 'time' ? undefined : request.objective,
    };
  }

  /** The names of the partners that a job of this user may go to, if the job allows forwarding. */
  partnersOpenTo(owner: string): string[] {
    const spec = this.build(jobRequest.parse({ command: ['true'], forward: true }), owner);
    const { peers } = this.sharing.recipientsOf(spec);
    return peers.map((peer) => this.members.nameOf(peer)).sort();
  }

  #sitesOf({ sites, localOnly }: ParsedJobRequest): SiteId[] | undefined {
    const { self, members } = this;
    if (localOnly && sites)
      throw new UserError('--local-only and --sites contradict each other. Give one of them.');
    if (!sites) return localOnly ? [self] : undefined;
    return [...new Set(sites)].map((name) => {
      const site = members.siteNamed(name);
      if (site) return site;
      const known = [members.nameOf(self), ...members.all().map((member) => member.name)];
      throw new UserError(
        `No site is called ${JSON.stringify(name)}. Choose from: ${known.slice(0, 30).join(', ')}.`,
      );
    });
  }
}
