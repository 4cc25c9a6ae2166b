// The shapes of replies. They are also what `--json` prints. Times are ISO 8601, in UTC.
import type { FileEntry } from './requests.ts';
import type { NodeClassInfo } from './schemas/site.ts';

export interface UserInfo {
  name: string;
  /** Only in the reply that issues it. */
  token?: string;
}

export interface WorkerInfo {
  name: string;
  peerId: string;
  connected: boolean;
  /** Why it takes no tasks just now. */
  paused: string | null;
  /** Null until it has first connected. */
  node: NodeClassInfo | null;
  tags: string[];
  tasks: number;
  /** The chance that a sound task succeeds there, from these counts, which fade with time. */
  rating: number;
  successes: number;
  failures: number;
  /** Above one if it is quicker than the pool's other workers. */
  speed: number;
  /** Set while it gets no tasks: for how much longer, after how many failures in a row, and the last one's cause. */
  leftOut: { forMs: number; failures: number; cause: string } | null;
}

export type TaskState = 'waiting' | 'running' | 'succeeded' | 'failed' | 'cancelled' | 'lost';

/** Times are from now. Eight jobs in ten should end between the early and the late one. */
export interface ProspectInfo {
  earlyMs: number;
  likelyMs: number;
  lateMs: number;
  /** Null for a job with no deadline. */
  deadlineChance: number | null;
}

export interface EstimateInfo extends ProspectInfo {
  /** As if the whole job ran there, the quickest first. */
  sites: (ProspectInfo & {
    site: string;
    startsNow: boolean;
    runtimeMs: number;
    basis: string;
    survival: number;
  })[];
  ruledOut: { site: string; obstacle: string; reason: string }[];
}

/** The sites that could take a modular job whole. */
export interface SiteChoiceInfo {
  /** The most reliable comes first. */
  candidates: {
    site: string;
    /** The chance that every task survives its first attempt there, and its natural logarithm. */
    survival: number;
    logSurvival: number;
    /** The module that is most likely to lose a task. */
    weakest: string;
  }[];
  ruledOut: { site: string; obstacle: string; reason: string; module: string | null }[];
  unlisted: number;
}

export interface ModularEstimateInfo {
  /** Each as if it could start now, with only its own inputs. */
  modules: (EstimateInfo & { name: string })[];
  /** Null unless the objective is reliability. */
  siteChoice: SiteChoiceInfo | null;
}

/** A module is a job too, with an id of its own and the module's name. */
export interface ModuleInfo extends JobInfo {
  /** The modules of the same job that it comes after. */
  after: string[];
}

export interface JobInfo {
  id: string;
  name: string;
  owner: string;
  state: Exclude<TaskState, 'lost'>;
  /** Empty for a modular job. */
  command: string[];
  interactive: boolean;
  /** Whether a result counts only once sites agree on it. */
  verified: boolean;
  submittedAt: string;
  finishedAt: string | null;
  /** The jobs that it still waits for. */
  awaits: string[];
  /** When it will end. Null in listings, once it has ended, and while that cannot be said. */
  prospect: ProspectInfo | null;
  total: number;
  counts: Record<TaskState, number>;
  /** Ended tasks, by the site where they last ran. */
  sites: Record<string, number>;
  causes: { cause: string; tasks: number; advice: string }[];
  /** Only for a modular job, whose counts are the sums of theirs. Each follows those that it comes after. */
  modules?: ModuleInfo[];
  /** Only for a modular job under the reliability objective. It runs at the first candidate. */
  siteChoice?: SiteChoiceInfo;
  /** Only for a module: the id of its modular job. */
  partOf?: string;
}

export interface TaskInfo {
  /** Only in a modular job. */
  module?: string;
  index: number;
  state: TaskState;
  site: string | null;
  exitCode: number | null;
  /** How many times it was started, or may have been. */
  attempts: number;
  cause: string | null;
  detail: string | null;
  runtimeMs: number | null;
}

export interface Page<Item> {
  items: Item[];
  /** The `from` of the next page. */
  next: number | null;
}

export interface TaskOutputs {
  index: number;
  state: TaskState;
  files: FileEntry[];
}

export interface DecisionInfo {
  at: string;
  ground: string;
  reason: string;
  /** The chosen site comes first. */
  candidates: {
    site: string;
    waitMs: number;
    stagingMs: number;
    runtimeMs: number;
    basis: string;
    survival: number;
    /** Its factors. */
    terms: Record<'nodes' | 'link' | 'software' | 'job' | 'reports', number>;
    deadlineChance?: number;
    /** How often it would win if the draw were repeated. */
    drawChance: number;
    drawnMs: number;
  }[];
  ruledOut: { site: string; obstacle: string; reason: string }[];
  unlisted: number;
}

export interface AttemptInfo {
  site: string;
  /** How far a live attempt has come, or "ended". */
  phase: string;
  cause: string | null;
  exitCode: number | null;
  detail: string | null;
  startedAt: string | null;
  endedAt: string | null;
  decision: DecisionInfo;
}

export interface Explanation extends TaskInfo {
  /** For a task of a module, the modular job. */
  job: string;
  advice: string | null;
  placements: AttemptInfo[];
  /** For a task that has not started: the latest decision about tasks like it. */
  waiting: DecisionInfo | null;
}

/** Travels as JSON in the header LOG_HEADER, beside the bytes of a log. */
export interface LogInfo {
  /** Which attempt printed them. When it is not the one asked for, they start from the beginning. */
  attempt: number | null;
  site: string | null;
  /** The task has ended, and this is the rest of its log. */
  final: boolean;
}

export const LOG_HEADER = 'intertie-log';

export interface ErrorReply {
  error: string;
}
