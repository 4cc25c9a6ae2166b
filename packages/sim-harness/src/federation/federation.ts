import {
  type AttemptKey,
  bareOutcome,
  type Launch,
  MAX_SITE_FAILURES,
  type Strategies,
} from '@intertie/core';
import type { Blob, Outcome, SiteId } from '@intertie/protocol';
import type { Attempt, Replay } from '../replay/replay.ts';
import type { Job } from '../scenario/jobs.ts';
import type { Site } from '../scenario/model.ts';
import { runAt } from '../scenario/site-behaviour.ts';
import { hashOf, type Uniform, uniformFor } from '../util/seeds.ts';
import type { TaskPlan } from '../world/machine.ts';
import { GatewaySite } from './gateway-site.ts';
import { ReplayNetwork } from './replay-network.ts';

const EXIT_CODES = { completed: 0, 'exit-code': 1, vanished: undefined };

/** The `intertie` policy: a gateway at every site. This class knows the true runtimes, which no gateway does. */
export class Federation {
  readonly network: ReplayNetwork;
  readonly #byId = new Map<SiteId, GatewaySite>();
  readonly #bySite = new Map<Site, GatewaySite>();
  readonly #uniform: Uniform;
  /** The attempts of open jobs. Which one counted is known only when the origin closes the job. */
  readonly #attemptsOf = new Map<Job, Map<AttemptKey, Attempt>>();
  /** Jobs that were submitted straight to a batch system, bypassing its gateway. */
  readonly #direct = new Map<AttemptKey, { job: Job; number: number }>();

  constructor(
    readonly replay: Replay,
    readonly strategies: Strategies,
  ) {
    this.network = new ReplayNetwork(replay);
    this.#uniform = uniformFor(replay.seed, 'conduct');
    const sites = replay.scenario.sites.map((site, at) => new GatewaySite(site, `s${at}` as SiteId, this));
    for (const gateway of sites) {
      this.#byId.set(gateway.id, gateway);
      this.#bySite.set(gateway.site, gateway);
      gateway.admit(sites);
    }
    this.network.open(sites);
  }

  siteOf(id: SiteId): GatewaySite {
    return this.#byId.get(id) as GatewaySite;
  }

  submit(job: Job): void {
    const { forecasts } = this.replay;
    if (forecasts) {
      const quotes = [...this.#bySite.values()]
        .filter(({ site }) => site.cpus >= job.cpus)
        .map(({ backend }) => backend.quotedEndMs(job.cpus, job.limitMs));
      forecasts.quotedMs[job.number] = Math.min(...quotes) - job.submitMs;
    }
    if (job.movable) this.#bySite.get(job.home)?.submit(job);
    else this.#submitDirectly(job, 1);
  }

  /** Called when a machine gives a task its CPUs. Decides how the task will end. */
  begin(host: GatewaySite, launch: Launch): TaskPlan {
    const { key, supplier, guest } = launch;
    const { time, scenario, attempts } = this.replay;
    const origin = supplier.kind === 'site' ? this.siteOf(supplier.site) : host;
    const heldMs = host.backend.takeHeldSince(key);
    const direct = this.#direct.get(key);
    const job = direct?.job ?? origin.job(launch.attempt);
    // A commit can arrive after another attempt has finished the task. The origin is about to release this guest.
    if (!job) return { delayMs: 0, outcome: bareOutcome('cancelled') };

    const { site } = host;
    const { runtimeMs, ending, wrong } = runAt(site, job, time.nowMs, this.#uniform);
    const delayMs = guest ? scenario.network.start_delay : 0;
    const startMs = time.nowMs + delayMs;
    const attempt: Attempt = { job, site, heldMs, startMs, endMs: startMs, outcome: 'failed', wrong };
    attempts.push(attempt);
    this.#attemptsOf.set(job, (this.#attemptsOf.get(job) ?? new Map()).set(key, attempt));
    this.replay.unsettled++;

    const onEnd = ({ cause }: Outcome): void => {
      attempt.endMs = time.nowMs;
      attempt.startMs = Math.min(startMs, time.nowMs);
      attempt.outcome = cause === 'completed' ? 'superseded' : cause === 'cancelled' ? cause : 'failed';
      this.replay.unsettled--;
      if (!direct) return;
      this.#direct.delete(key);
      host.backend.forget(key);
      if (cause !== 'vanished' || direct.number === MAX_SITE_FAILURES)
        this.close(job, cause === 'completed' ? key : undefined);
      else time.after(0, () => this.#submitDirectly(job, direct.number + 1));
    };
    const [exitCode, stdout] = [EXIT_CODES[ending], resultOf(attempt)];
    const outcome = { cause: ending, exitCode, detail: '', runtimeMs, stdout };
    return { delayMs, outcome, rank: job.number, onEnd };
  }

  close(job: Job, winner: AttemptKey | undefined): void {
    const attempt = winner && this.#attemptsOf.get(job)?.get(winner);
    if (attempt) attempt.outcome = 'succeeded';
    this.#attemptsOf.delete(job);
    this.replay.unsettled--;
  }

  #submitDirectly(job: Job, number: number): void {
    const key = `direct-${job.number}-${number}` as AttemptKey;
    this.#direct.set(key, { job, number });
    this.#bySite.get(job.home)?.backend.submit({
      key,
      attempt: { job: 0, task: 0, epoch: 0, serial: 0 },
      guest: false,
      owner: job.user,
      interactive: false,
      needs: { cpus: job.cpus, memoryBytes: 0, gpus: 0, tags: [] },
      timeLimitMs: job.limitMs,
      expectedMs: job.limitMs,
      supplier: { kind: 'user', name: job.user },
      command: [],
      env: [],
      inputs: [],
      outputs: [],
    });
  }
}

/** Only a verified job's result is looked at. Colluding sites give the same wrong result. */
function resultOf({ job, site, wrong }: Attempt): Blob | undefined {
  if (job.home.verify === undefined) return undefined;
  const author = wrong ? `wrong ${site.colludes ? '' : site.name}` : 'right';
  return { hash: hashOf(author), bytes: 0 };
}
