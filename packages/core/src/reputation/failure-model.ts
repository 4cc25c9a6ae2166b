import type { Cause, FailureRates, SiteId } from '@intertie/protocol';
import type { Context, Stored } from '../context/context.ts';
import { DAY_MS, decayFactor, HOUR_MS } from '../util/time.ts';
import { type Dated, weightOf } from './evidence.ts';
import { decayed, NO_TALLY, type Tally, withOutcome } from './tally.ts';

/** Hardware fails rarely and changes slowly, so this is longer than the half-life of a rating. */
const HALF_LIFE_MS = 30 * DAY_MS;
/** The rates that a site declares weigh as much as this amount of observation. */
const DECLARED_WEIGHT = { hours: 200, attempts: 10 };

const UNDECLARED: FailureRates = {
  nodePerHour: 0,
  software: 0,
  linkPerHour: 0,
  nodeCpus: Infinity,
};

interface Exposure {
  failures: number;
  hours: number;
}

export interface Observed {
  nodes: Exposure;
  link: Exposure;
  software: Tally;
}

const NO_EXPOSURE: Exposure = { failures: 0, hours: 0 };
const UNOBSERVED: Observed = { nodes: NO_EXPOSURE, link: NO_EXPOSURE, software: NO_TALLY };

/** Converts a mean time between failures into a rate. If none is given, the rate is zero. */
export function perHour(mtbfMs: number | undefined): number {
  return mtbfMs === undefined ? 0 : HOUR_MS / mtbfMs;
}

export function nodesOf(cpus: number, { nodeCpus }: FailureRates): number {
  return Math.max(1, Math.ceil(cpus / nodeCpus));
}

export type FailureTables = { failures: Observed & Dated };

/** Estimates how often each site's nodes, software and link fail, from its declared rates and our observations. */
export class FailureModel {
  readonly #declared = new Map<SiteId, FailureRates>();
  readonly #observed = new Map<SiteId, { observed: Observed; atMs: number }>();

  constructor(
    private readonly context: Context<FailureTables>,
    stored: Stored<FailureTables>,
  ) {
    for (const [site, { at, ...observed }] of stored.failures)
      this.#observed.set(site as SiteId, { observed, atMs: context.monotonicOf(at) });
  }

  declare(site: SiteId, rates: FailureRates): void {
    this.#declared.set(site, rates);
  }

  /** Each rate is the mean of a gamma or beta distribution whose prior is the site's declared figure. */
  ratesAt(site: SiteId): FailureRates {
    const declared = this.#declared.get(site) ?? UNDECLARED;
    const known = this.#observed.get(site)?.observed ?? UNOBSERVED;
    const failures = known.nodes.failures + known.link.failures + known.software.failures;
    if (failures + declared.nodePerHour + declared.linkPerHour + declared.software === 0) return declared;
    const { nodes, link, software } = this.#decayedToNow(site);
    const { hours, attempts } = DECLARED_WEIGHT;
    return {
      nodePerHour: (declared.nodePerHour * hours + nodes.failures) / (hours + nodes.hours),
      software: (declared.software * attempts + software.failures) / (attempts + weightOf(software)),
      linkPerHour: (declared.linkPerHour * hours + link.failures) / (hours + link.hours),
      nodeCpus: declared.nodeCpus,
    };
  }

  /** Records the running time of an attempt that has ended, and any node or link failure that ended it. */
  expose(site: SiteId, cpus: number, ranMs: number, cause: Cause): void {
    const { nodes, link, software } = this.#decayedToNow(site);
    const hours = ranMs / HOUR_MS;
    const nodeHours = hours * nodesOf(cpus, this.#declared.get(site) ?? UNDECLARED);
    this.#set(site, {
      nodes: { failures: nodes.failures + Number(cause === 'vanished'), hours: nodes.hours + nodeHours },
      link: { failures: link.failures + Number(cause === 'host-silent'), hours: link.hours + hours },
      software: cause === 'completed' ? withOutcome(software, true) : software,
    });
  }

  blameSoftware(site: SiteId): void {
    const { nodes, link, software } = this.#decayedToNow(site);
    this.#set(site, { nodes, link, software: withOutcome(software, false) });
  }

  #decayedToNow(site: SiteId): Observed {
    const known = this.#observed.get(site);
    if (!known) return UNOBSERVED;
    const factor = decayFactor(this.context.nowMs - known.atMs, HALF_LIFE_MS);
    const decay = ({ failures, hours }: Exposure): Exposure => ({
      failures: failures * factor,
      hours: hours * factor,
    });
    const { nodes, link, software } = known.observed;
    return { nodes: decay(nodes), link: decay(link), software: decayed(software, factor) };
  }

  #set(site: SiteId, observed: Observed): void {
    this.#observed.set(site, { observed, atMs: this.context.nowMs });
    this.context.put('failures', site, { ...observed, at: this.context.now.wallMs });
  }
}
