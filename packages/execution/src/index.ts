export { Workspace } from './attempt/attempts.ts';
export { openSlurmBackend } from './batch/slurm/open.ts';
export { fairBackend } from './fair-backend.ts';
export { openProcessBackend } from './local/open.ts';
export { powerOff } from './local/power-off.ts';
export { ProcessExecutor } from './local/process-executor.ts';
export { ON_LOAN, SANDBOXED } from './local/runner/messages.ts';
export { RunnerClient } from './local/runner-client.ts';
export { Sandbox, sandboxProblem } from './runtime/bubblewrap.ts';
export type {
  BackendOptions,
  LogStream,
  Pool,
  SiteBackend,
  Surroundings,
} from './site-backend.ts';
export { AttemptDir } from './spool/attempt-dir.ts';
export { claimSpool, isAttemptName } from './spool/spool-owner.ts';
