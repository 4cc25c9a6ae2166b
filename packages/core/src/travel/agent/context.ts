import type { Instant } from '../../util/clock.ts';
import type { AgentAction, Partners } from './messages.ts';
import { PollSchedule } from './poll-schedule.ts';
import { type TrackRecord, TrackRecords } from './track-records.ts';
import type { WatchedJob } from './watched-job.ts';

/** What the parts of the agent share. */
export class AgentContext {
  now: Instant = { monotonicMs: 0, wallMs: 0 };
  /** By the submission's id, the oldest first. */
  readonly jobs = new Map<string, WatchedJob>();
  readonly polls = new PollSchedule();
  readonly trackRecords: TrackRecords;
  /** Absent while no gateway answers. */
  gateway?: { id: string; rulesVersion: string };
  partners: Partners = { count: 0, idleCpus: 0, mostCpus: 0, areIdle: false };
  readonly actions: AgentAction[] = [];

  constructor(trackRecords: TrackRecord[]) {
    this.trackRecords = new TrackRecords(trackRecords);
  }

  act(action: AgentAction): void {
    this.actions.push(action);
  }
}
