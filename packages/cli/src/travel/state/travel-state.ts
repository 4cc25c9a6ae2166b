// The user's own records of Slurm jobs, which login nodes and compute nodes share:
//
//   ~/.local/state/intertie/slurm/    userDir
//     clusters/NAME/                  clusterDir
//       submissions/ID/               submissionDir
//         script, inputs.json         written before Slurm is called
//         submission.json             written once Slurm has named the job
//         tasks/123_4/                taskDir
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { SlurmSubmission, SubmissionInputs } from '@intertie/core';
import { attempt } from 'es-toolkit';

/** A word of shell that gives `SlurmTask.id` within the job. */
export const TASK_ID_IN_JOB = `\${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}\${SLURM_ARRAY_JOB_ID:+_$SLURM_ARRAY_TASK_ID}`;

/** What holds for all of the user's clusters. XDG_STATE_HOME is not obeyed, since it may name one node's own disk. */
export function travelDirectory(): string {
  return join(homedir(), '.local/state/intertie/slurm');
}

/** Makes the directory and its parents if they are missing, for the user alone. */
export function privateDirectory(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** The methods that give a path do not make it. */
export class TravelState {
  readonly cluster: string;
  readonly userDir: string;
  readonly clusterDir: string;
  readonly submissionsDir: string;

  constructor(cluster: string, userDir = travelDirectory()) {
    this.cluster = cluster;
    this.userDir = userDir;
    this.clusterDir = join(userDir, 'clusters', encodeURIComponent(cluster));
    this.submissionsDir = join(this.clusterDir, 'submissions');
  }

  submissionDir(id: string): string {
    return join(this.submissionsDir, id);
  }

  taskDir(submissionId: string, taskId: string): string {
    return join(this.submissionDir(submissionId), 'tasks', taskId);
  }

  saveInputs(id: string, { script, ...rest }: SubmissionInputs): void {
    const dir = privateDirectory(this.submissionDir(id));
    writeFileSync(join(dir, 'script'), script, { mode: 0o600 });
    writeFileSync(join(dir, 'inputs.json'), JSON.stringify(rest), { mode: 0o600 });
  }

  /** A submission that is `keptHome` has none. */
  readInputs(id: string): SubmissionInputs {
    const dir = this.submissionDir(id);
    const rest = JSON.parse(readFileSync(join(dir, 'inputs.json'), 'utf8'));
    return { ...rest, script: readFileSync(join(dir, 'script')) };
  }

  saveSubmission(submission: SlurmSubmission): void {
    const path = join(privateDirectory(this.submissionDir(submission.id)), 'submission.json');
    writeFileSync(`${path}.new`, JSON.stringify(submission), { mode: 0o600 });
    renameSync(`${path}.new`, path);
  }

  /** Undefined while sbatch has not answered, and for ever if the command was killed meanwhile. */
  readSubmission(id: string): SlurmSubmission | undefined {
    const path = join(this.submissionDir(id), 'submission.json');
    return attempt(() => JSON.parse(readFileSync(path, 'utf8')))[1] ?? undefined;
  }

  submissionIds(): string[] {
    return attempt(() => readdirSync(this.submissionsDir))[1] ?? [];
  }

  /** The oldest comes first. */
  submissions(): SlurmSubmission[] {
    const submissions = this.submissionIds().flatMap((id) => this.readSubmission(id) ?? []);
    return submissions.sort((a, b) => a.submittedAt - b.submittedAt);
  }

  removeSubmission(id: string): void {
    rmSync(this.submissionDir(id), { recursive: true, force: true });
  }
}
