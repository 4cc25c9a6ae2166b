import type * as Api from '@intertie/api';
import {
  type EarlierRecords,
  jobKey,
  knownReason,
  type SlurmJobs,
  slurmJobKey,
  type TravelReport,
} from '@intertie/core';
import { memoize, uniq } from 'es-toolkit';
import pLimit from 'p-limit';
import type { Engine } from '../engine/engine.ts';
import type { Store } from '../store/store.ts';

/** Hands agents' reports to the core, together with the stored records that they change. */
export class ReportIntake {
  readonly #inTurnFor = memoize((_user: string) => pLimit(1));

  constructor(
    private readonly engine: Engine,
    private readonly store: Store,
    private readonly slurmJobs: SlurmJobs,
  ) {}

  /** Resolves once the reports are durable. */
  receive(user: string, given: Api.TravelReport[]): Promise<void> {
    const reports = given.map(withKnownReasons);
    return this.#inTurnFor(user)(async () => {
      const earlier = await this.#read(user, reports);
      await this.engine.request(() => this.slurmJobs.onReports(user, reports, earlier));
    });
  }

  async #read(user: string, reports: TravelReport[]): Promise<EarlierRecords> {
    const earlier: EarlierRecords = { jobs: new Map(), copies: new Map() };
    for (const key of uniq(reports.map((report) => slurmJobKey(user, report))))
      earlier.jobs.set(key, (await this.store.get(['slurmJob'], key)).slurmJob);
    for (const id of uniq(reports.flatMap(({ copies }) => copies.map(({ job }) => Number(job)))))
      earlier.copies.set(id, (await this.store.get(['closedCopy'], jobKey(id))).closedCopy);
    return earlier;
  }
}

function withKnownReasons(report: Api.TravelReport): TravelReport {
  const copies = report.copies.map(({ fate, ...copy }) => ({
    ...copy,
    fate: fate?.kind === 'dropped' ? { ...fate, reason: knownReason(fate.reason) } : fate,
  }));
  return { ...report, reason: report.reason && knownReason(report.reason), copies };
}
