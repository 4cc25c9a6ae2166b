import type { SiteId } from '@intertie/protocol';
import { sumBy } from 'es-toolkit';
import type { AttemptTable } from '../attempts/attempt-table.ts';
import type { Context } from '../context/context.ts';
import type { Forecast } from '../jobs/decision.ts';
import type { PlacementGroup } from '../jobs/open-job.ts';
import type { PeerDelays } from '../prediction/peer-delays.ts';
import type { Predictor } from '../prediction/predictor.ts';
import { tasksHeld } from '../resources/match.ts';
import type { HomeSite } from '../sites/home-site.ts';
import type { PeerTable } from '../sites/peer-table.ts';
import type { Availability } from './availability.ts';
import type { Matchmaker } from './matchmaker.ts';
import type { TransferModel } from './transfer-model.ts';

/** What one site could do for a job by a given time. `tasks` may exceed the number that are waiting. */
interface Output {
  slots: number;
  tasks: number;
}

/** Says whether a long transfer would make a job end sooner, given the sites that need no new copy of its files. */
export class TransferGain {
  constructor(
    private readonly context: Context,
    private readonly home: HomeSite,
    private readonly peers: PeerTable,
    private readonly attempts: AttemptTable,
    private readonly predictor: Predictor,
    private readonly delays: PeerDelays,
    private readonly transfers: TransferModel,
    private readonly availability: Availability,
    private readonly matchmaker: Matchmaker,
  ) {}

  /** True if the other sites would still have a task to finish when the first one ended at `peer`. */
  isWorthSending(group: PlacementGroup, peer: Forecast, home: Forecast | undefined): boolean {
    const horizonMs = peer.waitMs + peer.stagingMs + peer.runtimeMs;
    const outputs = this.matchmaker
      .shortlist(group)
      .sites.filter((site) => site !== peer.site && this.peers.caches.knowsOf(site))
      .flatMap((site) => this.#atHolder(group, site, horizonMs, peer.stagingMs) ?? []);
    if (home) outputs.push(this.#atHome(group, home, horizonMs));
    // Tasks that wait only for the job's limit on concurrency count if that limit leaves room for a further site.
    const { concurrency = 0 } = group.job.record;
    const heldBack = concurrency > sumBy(outputs, ({ slots }) => slots) ? group.unplaced - group.ready : 0;
    return sumBy(outputs, ({ tasks }) => tasks) < group.movable + heldBack;
  }

  /** Home's forecast is for the group's last task, so the count goes back from that task's end. */
  #atHome(
    { job, ready, movable }: PlacementGroup,
    { waitMs, runtimeMs }: Forecast,
    horizonMs: number,
  ): Output {
    const slots = tasksHeld(this.home.profile, job.record.work.needs);
    // Home reports the wait of a new task, which includes the run of the last one if that is queued already.
    const lastEndMs = Math.max(0, ready > 0 ? waitMs : waitMs - runtimeMs / slots) + runtimeMs;
    return { slots, tasks: Math.max(0, movable - Math.ceil((slots * (lastEndMs - horizonMs)) / runtimeMs)) };
  }

  /** Undefined unless the site has the job's files, or is getting them. `rivalMs` is the staging being weighed. */
  #atHolder(group: PlacementGroup, site: SiteId, horizonMs: number, rivalMs: number): Output | undefined {
    const { nowMs } = this.context;
    const { job, stalledSinceMs = nowMs } = group;
    const { state, ms } = this.transfers.shared(job, site);
    if (state === 'missing') return undefined;
    const { cpus } = job.record.work.needs;
    const busy = Math.floor(this.attempts.peek(site).cpus / cpus);
    const usable = busy + Math.max(0, Math.floor(this.availability.freeFor(group, site).cpus / cpus));

    let startMs = this.delays.startMs(site) + (usable === 0 ? this.availability.waitWhenFullMs(site) : 0);
    // A second copy must save more than its own time, or every idle peer would get one for a tiny gain.
    if (state === 'under-way') startMs += Math.max(0, ms - rivalMs);
    // A site that has taken nothing for a while is expected to take as long again, so no job waits for it for ever.
    else startMs += nowMs - stalledSinceMs + (state === 'ready' ? ms : 0);
    const rounds = Math.floor((horizonMs - startMs) / this.predictor.predict(job.features, site).likelyMs);
    const slots = Math.max(1, usable);
    return { slots, tasks: Math.max(0, slots * rounds - busy) };
  }
}
