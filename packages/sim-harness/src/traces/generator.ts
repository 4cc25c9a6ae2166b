import { DAY_MS, HOUR_MS } from '@intertie/core';
import { randomExponential, randomLogNormal } from 'd3-random';
import { logUniform, pick, type Uniform } from '../util/seeds.ts';
import type { LoggedJob } from './log.ts';

/** The time limits that people ask for. A job that would run longer than the last is cut there. */
const ROUND_LIMITS_MS = [0.25, 0.5, 1, 2, 4, 8, 12, 24, 48].map((hours) => hours * HOUR_MS);
const TEMPLATES_PER_USER = 3;
const SERIAL_SHARE = 0.3;
const EARLY_FAILURE_SHARE = 0.1;
const RUNTIME_SPREAD = 0.4;
const MAX_BURST = 50;
const MEAN_BURST_GAP_MS = 20_000;

export interface WorkloadPlan {
  /** The workload's length is in milliseconds. */
  length: number;
  /** The share of the site's CPU time that the jobs ask for. */
  load: number;
  users: number;
}

interface JobTemplate {
  program: string;
  cpus: number;
  medianMs: number;
  limitMs: number;
}

/** How busy people are, from 0 to 1: most at two in the afternoon, and less at weekends. */
function activityAt(timeMs: number): number {
  const daily = 0.55 + 0.45 * Math.cos((2 * Math.PI * (timeMs - 14 * HOUR_MS)) / DAY_MS);
  return Math.floor(timeMs / DAY_MS) % 7 >= 5 ? 0.4 * daily : daily;
}

/**
 * Users with a few job templates each submit bursts of similar jobs, until the load is reached. A few users
 * make most of the bursts, and a few bursts most of the jobs.
 */
export function* generateJobs(
  { length: lengthMs, load, users }: WorkloadPlan,
  siteCpus: number,
  uniform: Uniform,
): Generator<Omit<LoggedJob, 'id'>> {
  const runtimeFactor = randomLogNormal.source(uniform)(0, RUNTIME_SPREAD);
  const gapMs = randomExponential.source(uniform)(1 / MEAN_BURST_GAP_MS);
  const templates = Array.from({ length: users }, () =>
    Array.from({ length: TEMPLATES_PER_USER }, (_, number) => newTemplate(`p${number}`, siteCpus, uniform)),
  );

  for (let leftCpuMs = load * siteCpus * lengthMs; leftCpuMs > 0; ) {
    const user = Math.floor(logUniform(1, users + 1, uniform)) - 1;
    const { program, cpus, medianMs, limitMs } = pick(templates[user] ?? [], uniform);
    let submitMs = uniform() * lengthMs;
    while (uniform() > activityAt(submitMs)) submitMs = uniform() * lengthMs;
    // Sweeps are of narrow jobs: nobody fills the machine many times over in one go.
    const burst = Math.min(Math.floor(1 / (1 - uniform())), MAX_BURST, Math.ceil(siteCpus / cpus));
    for (let count = 0; count < burst && leftCpuMs > 0 && submitMs < lengthMs; count++, submitMs += gapMs()) {
      const naturalMs =
        uniform() < EARLY_FAILURE_SHARE ? logUniform(1_000, 60_000, uniform) : medianMs * runtimeFactor();
      const runtimeMs = Math.min(limitMs, 1000 * Math.ceil(naturalMs / 1000));
      leftCpuMs -= cpus * runtimeMs;
      const widths = { requestedCpus: cpus, allocatedCpus: cpus };
      yield {
        submitMs: 1000 * Math.floor(submitMs / 1000),
        runtimeMs,
        limitMs,
        ...widths,
        user: `u${user}`,
        program,
        partition: '',
      };
    }
  }
}

function newTemplate(program: string, siteCpus: number, uniform: Uniform): JobTemplate {
  const cpus = uniform() < SERIAL_SHARE ? 1 : 2 ** Math.floor(Math.log2(logUniform(1, siteCpus, uniform)));
  const medianMs = logUniform(60_000, 10 * HOUR_MS, uniform);
  const askedMs = medianMs * logUniform(1.5, 8, uniform);
  const limitMs = ROUND_LIMITS_MS.find((limit) => limit >= askedMs) ?? Math.max(...ROUND_LIMITS_MS);
  return { program, cpus, medianMs, limitMs };
}
