// What the agent keeps in the user's state directory:
//
//   track-records.json
//   submissions/ID/agent/
//     tasks/123_4          a TaskRecord
//     copies/KEY/          copy.json, and the snapshot
//     snapshot/            the snapshot that an array's next tasks may share

import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { JobRequest } from '@intertie/api';
import {
  type AgentEvent,
  type CopyRef,
  DAY_MS,
  type FinishedCopy,
  type SlurmTask,
  type TaskRecord,
  type TrackRecord,
} from '@intertie/core';
import { attempt } from 'es-toolkit';
import { namesIn } from '../delivery/claims.ts';
import { readReports, removeReportsBefore } from '../state/saved-reports.ts';
import { privateDirectory, type TravelState } from '../state/travel-state.ts';

const REPORT_LIFETIME_MS = 30 * DAY_MS;

/** What it takes to submit a copy and to judge it. */
export interface SavedCopy {
  request: JobRequest;
  task: SlurmTask;
  scriptKey: string;
  workDir: string;
  /** The version of the rules under which its snapshot was taken. */
  rulesVersion: string;
  facts: Omit<FinishedCopy, 'trace' | 'exitCode' | 'outputs' | 'snapshot'>;
}

export class AgentStore {
  /** The submissions that have been handed to the agent. */
  readonly #known = new Set<string>();

  constructor(private readonly state: TravelState) {}

  /** Each submission is returned once. */
  newSubmissions(): AgentEvent[] {
    const { state } = this;
    const fresh = state.submissionIds().flatMap((id) => {
      if (this.#known.has(id)) return [];
      // A network file system remembers that a file was missing, but lists a directory afresh.
      const isWhole = namesIn(state.submissionDir(id)).includes('submission.json');
      return (isWhole && state.readSubmission(id)) || [];
    });
    return fresh
      .sort((a, b) => a.submittedAt - b.submittedAt)
      .map((submission) => {
        this.#known.add(submission.id);
        const tasksDir = this.#pathIn(submission.id, 'tasks');
        const names = namesIn(tasksDir).filter((name) => !name.endsWith('.new'));
        const records = names.flatMap((name) => readJson<TaskRecord>(join(tasksDir, name)) ?? []);
        const reports = readReports(state, submission.slurmId).filter(
          ({ submittedAt }) => submittedAt === submission.submittedAt,
        );
        return { kind: 'submission', submission, records, reports };
      });
  }

  removeSubmission(id: string): void {
    this.state.removeSubmission(id);
    this.#known.delete(id);
  }

  /** The rest stays until a later agent sees that Slurm has forgotten the job, since a requeued job needs its claims. */
  removeInputs(id: string): void {
    for (const name of ['inputs.json', 'script', 'agent/snapshot'])
      rmSync(join(this.state.submissionDir(id), name), { recursive: true, force: true });
  }

  hasInputs(id: string): boolean {
    return existsSync(join(this.state.submissionDir(id), 'inputs.json'));
  }

  saveTask(record: TaskRecord): void {
    writeJson(this.#pathIn(record.submissionId, 'tasks', record.taskId), record);
  }

  readTrackRecords(): TrackRecord[] {
    return readJson(join(this.state.clusterDir, 'track-records.json')) ?? [];
  }

  saveTrackRecords(records: TrackRecord[]): void {
    writeJson(join(this.state.clusterDir, 'track-records.json'), records);
  }

  sharedSnapshotDir(submissionId: string): string {
    return this.#pathIn(submissionId, 'snapshot');
  }

  snapshotDir({ submissionId, key }: CopyRef): string {
    return this.#pathIn(submissionId, 'copies', key, 'snapshot');
  }

  saveCopy({ submissionId, key }: CopyRef, copy: SavedCopy): void {
    writeJson(this.#pathIn(submissionId, 'copies', key, 'copy.json'), copy);
  }

  readCopy({ submissionId, key }: CopyRef): SavedCopy {
    return JSON.parse(readFileSync(this.#pathIn(submissionId, 'copies', key, 'copy.json'), 'utf8'));
  }

  discardCopy({ submissionId, key }: CopyRef): void {
    rmSync(this.#pathIn(submissionId, 'copies', key), { recursive: true, force: true });
  }

  /** Removes old reports, and what a command left when it was killed before Slurm had answered. */
  sweep(now: number): void {
    const { state } = this;
    removeReportsBefore(state, now - REPORT_LIFETIME_MS);
    for (const id of state.submissionIds()) {
      // Slurm may have taken such a job, which then needs its directory until it has run.
      const isOld = (): boolean => statSync(state.submissionDir(id)).mtimeMs < now - REPORT_LIFETIME_MS;
      if (!this.#known.has(id) && !state.readSubmission(id) && isOld()) state.removeSubmission(id);
    }
  }

  #pathIn(submissionId: string, ...parts: string[]): string {
    return join(this.state.submissionDir(submissionId), 'agent', ...parts);
  }
}

function readJson<Value>(path: string): Value | undefined {
  return attempt(() => JSON.parse(readFileSync(path, 'utf8')))[1] ?? undefined;
}

function writeJson(path: string, value: unknown): void {
  privateDirectory(dirname(path));
  writeFileSync(`${path}.new`, JSON.stringify(value));
  renameSync(`${path}.new`, path);
}
