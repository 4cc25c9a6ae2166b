// These metrics count events since the daemon started, by reading the records that are written to the store.
import { type AuditEntry, closedCount, type Progress, type Tables, type Write } from '@intertie/core';
import { Counter, exponentialBuckets, Histogram, Registry } from 'prom-client';
import type { StoreMonitor } from './store-monitor.ts';

type Closed = Progress['closed'];

const FINAL_STATES = ['succeeded', 'failed', 'cancelled', 'lost'] as const satisfies (keyof Closed)[];

/** `openJobs` has the progress of each job that was open when the daemon started, by its key. */
export function eventMetrics(
  events: StoreMonitor['events'],
  openJobs: ReadonlyMap<string, Progress>,
): Registry {
  const registry = new Registry();
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: `intertie_${name}_total`, help, labelNames, registers: [registry] });
  const tasks = counter('tasks_ended', "Our users' tasks that have ended.", 'state');
  const attempts = counter('attempts_ended', 'Attempts that have ended.', 'direction', 'site', 'cause');
  const cpu = counter('usage_cpu_seconds', 'CPU time held by attempts that have ended.', 'direction', 'site');
  const latency = new Histogram({
    name: 'intertie_store_write_seconds',
    help: 'How long a group commit takes.',
    buckets: exponentialBuckets(0.001, 2, 14),
    registers: [registry],
  });

  // Tasks are counted from each job's totals, because a cancel ends untouched tasks without writing their records.
  const counted = new Map<string, Closed>();
  const remember = (job: string, progress: Progress): void => {
    // Under --verify a success can be revoked. A Prometheus counter cannot fall, so the highest count is remembered.
    const succeeded = Math.max(progress.closed.succeeded, counted.get(job)?.succeeded ?? 0);
    if (closedCount(progress) > 0) counted.set(job, { ...progress.closed, succeeded });
  };
  const countTasks = (job: string, { closed }: Progress): void => {
    for (const state of FINAL_STATES)
      tasks.inc({ state }, Math.max(0, closed[state] - (counted.get(job)?.[state] ?? 0)));
  };
  const countAttempt = ({ direction, siteName: site, cause, cpus, ranMs = 0 }: AuditEntry): void => {
    // The entry of a prefetch is no attempt.
    if (cause === 'files-sent' || cause === 'files-listed') return;
    attempts.inc({ direction, site, cause });
    cpu.inc({ direction, site }, (cpus * ranMs) / 1000);
  };
  const count = (writes: Write[]): void => {
    const [open, closed] = [new Map<string, Progress>(), new Map<string, Progress>()];
    for (const { table, key, value } of writes) {
      if (value === undefined) continue;
      if (table === 'audit') countAttempt(value as AuditEntry);
      else if (table === 'openProgress') open.set(key, value as Progress);
      else if (table === 'closedJob') {
        // A copy that fails is merely dropped, and has metrics of its own.
        const { record, progress } = value as Tables['closedJob'];
        if (!record.work.traced) closed.set(key, progress);
      }
    }
    for (const [job, progress] of new Map([...open, ...closed])) {
      countTasks(job, progress);
      if (closed.has(job)) counted.delete(job);
      else remember(job, progress);
    }
  };

  for (const state of FINAL_STATES) tasks.inc({ state }, 0);
  for (const [job, progress] of openJobs) remember(job, progress);
  events.on('writing', count).on('written', (tookMs) => latency.observe(tookMs / 1000));
  return registry;
}
