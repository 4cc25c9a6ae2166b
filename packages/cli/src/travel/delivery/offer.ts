// Stages an accepted copy's result, takes the claim and shrinks the Slurm job.
import { randomBytes } from 'node:crypto';
import { lstatSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode } from '@intertie/common';
import {
  type AcceptedCopy,
  claimAndShrink,
  type DeliveryPlan,
  type HomeReason,
  minutesToDeliver,
  obstacleToShrinking,
  planDelivery,
  planShrinking,
  type SlurmTask,
  STAGING_PREFIX,
  type TravelRules,
} from '@intertie/core';
import { attempt, memoize, sumBy } from 'es-toolkit';
import { privateDirectory, type TravelState } from '../state/travel-state.ts';
import type { Download } from './download.ts';
import { HoldingDirectories } from './holding-directories.ts';
import { busyLink, lockDir, replacedDir } from './layout.ts';
import { Delivery, deliveriesOf } from './record.ts';
import { deliverScript, jobScript } from './scripts/deliver.ts';
import { planFiles } from './scripts/plan.ts';
import { restorableFor, slurmDirectory } from './shrinking.ts';
import { type Staged, StagingError, stage } from './staging.ts';
import { undeliverablePath } from './undeliverable.ts';

export interface DeliveryOffer {
  state: TravelState;
  submissionId: string;
  /** Its request is what the job gets back if the delivery is withdrawn, so it must have been read just now. */
  task: SlurmTask;
  copy: AcceptedCopy;
  rules: Pick<TravelRules, 'allowed' | 'deliveryPartition'>;
  /** The job's own. */
  umask: number;
  download: Download;
}

/** Resolves to undefined once the agent has the claim. If it gives a reason or throws before that, nothing is left staged. */
export async function offerDelivery(offer: DeliveryOffer): Promise<HomeReason | undefined> {
  const { state, submissionId, task, copy } = offer;
  const place = { state, submissionId, taskId: task.id };
  for (const earlier of deliveriesOf(place)) {
    const { isClaimed, marks } = await earlier.read();
    if (isClaimed && (earlier.restartCount >= task.restartCount || !marks.has('settled')))
      return { kind: 'delivery-interrupted' };
  }
  const isDirectory = memoize((path: string) => attempt(() => realpathSync.native(`${path}/`))[1] === path);
  const plan = obstacleToShrinking(task) ?? planDelivery(copy, isDirectory);
  if ('kind' in plan) return plan;
  const refused = undeliverablePath(plan, offer.rules.allowed, isDirectory);
  if (refused) return { kind: 'cannot-stage', subject: refused };

  const delivery = new Delivery(place, `${task.id}.${task.restartCount}.${randomBytes(4).toString('hex')}`);
  try {
    await prepare(delivery, plan, offer);
  } catch (error) {
    await delivery.discard();
    // A job that starts meanwhile withdraws the delivery, and deletes the files from under us.
    const { outcome } = await delivery.read();
    const reason = typeof outcome === 'object' ? outcome : reasonFor(error, plan);
    if (!reason) throw error;
    return reason;
  }
  return delivery.carryOut(claimAndShrink());
}

async function prepare(delivery: Delivery, plan: DeliveryPlan, offer: DeliveryOffer): Promise<void> {
  const { state, task, copy, rules, umask, download } = offer;
  const logBytes = sumBy(Object.values(copy.logs), (log) => log?.bytes ?? 0);
  const minutes = minutesToDeliver(copy.changes.length + plan.preconditions.length, logBytes);
  const mayLowerTime = (await restorableFor(state, task)) === 'everything';
  const request = planShrinking(task, { ...rules, minutes: mayLowerTime ? minutes : undefined });
  const record = privateDirectory(delivery.dir);
  const holding = new HoldingDirectories(
    delivery.name,
    replacedDir(state),
    rules.allowed.map(({ path }) => path),
  );
  const targets = plan.targets.map(({ path }) => path);

  delivery.write({
    'request.json': JSON.stringify(request),
    'job.sh': jobScript(record),
    'deliver.sh': deliverScript({
      record,
      restartCount: task.restartCount,
      lockDir: lockDir(state),
      busyLink: busyLink(state),
      sharedDirs: holding.sharedDirsFor(targets),
      slurmDir: slurmDirectory(),
      restore: request.restore,
    }),
  });
  await delivery.recordStaging(holding.pathsFor(targets));
  const staged = await stage({ copy, plan, holding, record, umask, download });
  makeKeptDirectories(plan, staged);
  delivery.write(planFiles(copy, plan, staged, holding.used));
  await delivery.flush();
}

/** A full disk should show before the commit, and not after it. */
function makeKeptDirectories({ targets }: DeliveryPlan, { stages }: Staged): void {
  for (const [at, { path, entries, removed }] of targets.entries()) {
    const replaces = (entry: { path: string }): boolean =>
      dirname(entry.path) === path && lstatSync(entry.path, { throwIfNoEntry: false }) !== undefined;
    if (removed.length > 0 || entries.some(replaces)) mkdirSync(stages[at]?.kept ?? '', { recursive: true });
  }
}

/** Undefined for a failure that is not the disk's, such as a gateway that does not answer. */
function reasonFor(error: unknown, { targets }: DeliveryPlan): HomeReason | undefined {
  if (error instanceof StagingError) return error.reason;
  const { path = targets[0]?.path ?? 'the home directory', syscall } = error as NodeJS.ErrnoException;
  const subject = path.split(`/${STAGING_PREFIX}`)[0];
  if (['ENOSPC', 'EDQUOT', 'EFBIG'].includes(errorCode(error) ?? ''))
    return { kind: 'no-room-for-result', subject };
  return syscall && 'path' in (error as object) ? { kind: 'cannot-stage', subject } : undefined;
}
