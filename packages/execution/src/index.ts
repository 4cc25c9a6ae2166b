export { AttemptDir } from './attempt/attempt-dir.ts';
export { claimSpool, isAttemptName } from './attempt/spool-owner.ts';
export { Workspace } from './attempt/workspace.ts';
export { openSlurmBackend } from './batch/slurm/open.ts';
export { fairBackend } from './fair-backend.ts';
export { openProcessBackend } from './local/open.ts';
export { powerOff } from './local/power-off.ts';
export { ProcessExecutor } from './local/process-executor.ts';
export { ON_LOAN, SANDBOXED } from './local/runner/messages.ts';
export { RunnerClient } from './local/runner-client.ts';
export { Sandbox, sandboxProblem } from './runtime/sandbox.ts';
export type {
  BackendOptions,
  LogStream,
  Pool,
  SiteBackend,
  Surroundings,
} from './site-backend.ts';
