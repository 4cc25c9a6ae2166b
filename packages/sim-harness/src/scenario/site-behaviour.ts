// How a site behaves, under every policy alike.

import { seedFor, type Uniform } from '../util/seeds.ts';
import type { Job } from './jobs.ts';
import type { Site } from './model.ts';

export interface Run {
  runtimeMs: number;
  ending: 'completed' | 'exit-code' | 'vanished';
  /** The run completes, but with a wrong result. */
  wrong: boolean;
}

function isBroken(
  { breaks_at = Number.NEGATIVE_INFINITY, repaired_at = Number.POSITIVE_INFINITY }: Site,
  nowMs: number,
): boolean {
  return nowMs >= breaks_at && nowMs < repaired_at;
}

export function isLying(site: Site, nowMs: number): boolean {
  return site.behaviour === 'lying' && isBroken(site, nowMs);
}

export function isColluding(site: Site, nowMs: number): boolean {
  return site.colludes && isBroken(site, nowMs);
}

/** If `leaves_at` comes before `joins_at`, the site is away in between. */
export function isMember({ joins_at, leaves_at }: Site, nowMs: number): boolean {
  const hasJoined = joins_at === undefined || nowMs >= joins_at;
  const hasLeft = leaves_at !== undefined && nowMs >= leaves_at;
  const returns = joins_at !== undefined && leaves_at !== undefined && leaves_at < joins_at;
  return returns ? hasJoined || !hasLeft : hasJoined && !hasLeft;
}

export function speedOf(site: Site, nowMs: number): number {
  return site.slowdown > 1 && isBroken(site, nowMs) ? site.speed / site.slowdown : site.speed;
}

/** Scales a time from the log to this site's speed. */
export function scaledMs(loggedMs: number, site: Site, nowMs: number): number {
  return Math.ceil(loggedMs / speedOf(site, nowMs));
}

function nodesUnder({ cpus }: Job, { node_cpus = Number.POSITIVE_INFINITY }: Site): number {
  return Math.max(1, Math.ceil(cpus / node_cpus));
}

export function runAt(site: Site, job: Job, nowMs: number, uniform: Uniform): Run {
  const runtimeMs = scaledMs(job.runtimeMs, site, nowMs);
  if (!isBroken(site, nowMs)) return { runtimeMs, ending: 'completed', wrong: false };
  if (site.behaviour === 'black-hole') return { runtimeMs: 0, ending: 'exit-code', wrong: false };
  if (uniform() < site.failure_rate)
    return { runtimeMs: Math.floor(runtimeMs * uniform()), ending: 'vanished', wrong: false };
  const failsAtMs =
    site.node_mtbf === undefined
      ? runtimeMs
      : (-Math.log(1 - uniform()) * site.node_mtbf) / nodesUnder(job, site);
  if (failsAtMs < runtimeMs) return { runtimeMs: Math.floor(failsAtMs), ending: 'vanished', wrong: false };
  // Colluding sites spoil the same jobs, so that their results agree.
  const draw = site.colludes ? seedFor(job.number, 'collusion') / 2 ** 32 : uniform();
  return { runtimeMs, ending: 'completed', wrong: draw < site.wrong_results };
}
