import { type DeliveryStatus, type ListedJob, settle } from '@intertie/core';
import type { TaskPlace } from './layout.ts';
import { deliveriesOf } from './record.ts';

/**
 * Finishes, undoes or cleans up the task's deliveries, whoever has died. `job` is undefined once Slurm has forgotten it.
 * It must not be called while this process offers a delivery to the task, which it would take for abandoned.
 */
export async function settleDelivery(place: TaskPlace, job: ListedJob | undefined): Promise<DeliveryStatus> {
  const statuses: DeliveryStatus[] = [];
  for (const delivery of deliveriesOf(place)) statuses.push(await delivery.carryOut(settle(job)));
  const latest = statuses.findLast(({ kind }) => kind !== 'none') ?? { kind: 'none' };
  return { ...latest, isSettled: statuses.every(({ isSettled }) => isSettled) };
}
