import type { Launch } from '@intertie/core';
import type { ProcessScope } from '../scripts/background.ts';
import type { SearchPath } from '../scripts/command.ts';
import type { Programs } from '../scripts/programs.ts';
import type { AttemptDir } from '../spool/attempt-dir.ts';
import type { PlannedCopyStep } from './mounts/copy-steps.ts';

/** What starts tasks and holds them to their limits: our runner on this machine, or a batch system on its nodes. */
export type Supervisor = 'runner' | 'batch-system';

/**
 * The numbers of a task's GPUs on its machine. A batch system chooses them only when the job starts,
 * so `listedBy` is a shell expression that gives them there, separated by commas.
 */
export type Gpus = readonly number[] | { listedBy: string };

export interface RuntimeOptions {
  spoolDir: string;
  /** No isolated task sees these directories or the spool, whatever else it is shown. */
  secretDirs: string[];
  /** Whether isolated tasks may use the machine's network. */
  network: boolean;
  supervisor: Supervisor;
}

/** A file, directory or link that the task sees at `path`. `source` is where it lies in the spool. */
export interface MountedTree {
  path: string;
  source: string;
  writable?: boolean;
}

export interface ViewRequest {
  launch: Launch;
  dir: AttemptDir;
  gpus: Gpus;
  /** The paths of the task's tags, which it sees read-only at the same place as outside. */
  readOnlyPaths: string[];
  mounts: MountedTree[];
  /** The task's ranks run on several nodes, and must reach each other over the machines' own network. */
  spansNodes: boolean;
  /** The task's large shared inputs may be an overlay beneath its working directory. */
  mayOverlay: boolean;
  /** For a traced task: the words of shell that start the tracer, which go before the sandbox. */
  tracer?: string;
}

/** How to start one task, and what it then sees. */
export interface TaskView {
  /** A line of shell that runs the attempt's command script. It is run from the attempt's directory. */
  launcher: string;
  tmpDir: string;
  user: string;
  /** The value of CUDA_VISIBLE_DEVICES, where the command script must set it. */
  visibleGpus: string | undefined;
  /** How the command script finds the task's processes. */
  scope: ProcessScope;
  /** How the command script starts its programs, where the task's file system may lack them. */
  programs?: Programs;
  /** Directories that the task must search after its own. */
  searchLast?: Partial<Record<SearchPath, string>>;
  /** What must be made in the attempt's `work/files` before a traced task starts. */
  copySteps?: PlannedCopyStep[];
}

/**
 * Decides what a task sees: which files, network, devices and other processes. It answers in shell,
 * because a task may start on a compute node that has no Node.js. runtime.test.ts holds every runtime to one contract.
 */
export interface Runtime {
  /** Whether tasks are kept from the site's files and from each other, and leave no process behind. */
  readonly isolates: boolean;
  /** Shell that succeeds on a machine where this runtime can show shared inputs as an overlay. Absent if it never can. */
  readonly overlayProbe?: string;
  /** The task's working directory, as the task knows it. */
  workDirOf(dir: AttemptDir): string;
  viewOf(request: ViewRequest): TaskView;
}

export interface RuntimeDefinition {
  /** Why the runtime cannot run tasks on this machine, or undefined if it can. */
  problem(): Promise<string | undefined>;
  open(options: RuntimeOptions): Promise<Runtime>;
}
