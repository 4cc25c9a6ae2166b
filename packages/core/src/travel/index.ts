export { TravelAgent } from './agent/agent.ts';
export type * from './agent/messages.ts';
export type * from './agent/queue-entry.ts';
export type { CopyRef, TaskRecord, TaskRef } from './agent/task-record.ts';
export type { TrackRecord } from './agent/track-records.ts';
export { isCompiler } from './check/compilers.ts';
export type * from './check/finished-copy.ts';
export { Caches } from './check/harmless.ts';
export { type HomeEntry, type HomeFiles, interpreterIn, type Permission } from './check/home-files.ts';
export { judgeCopy } from './check/judge-copy.ts';
export type * from './check/verdict.ts';
export * from './delivery/claim.ts';
export * from './delivery/plan.ts';
export * from './delivery/shrinking.ts';
export * from './delivery/times.ts';
export { type HomeReason, knownReason, wordingOf } from './reasons/home-reason.ts';
export type { CopyTable } from './reports/copy-table.ts';
export * from './reports/explanation.ts';
export type * from './reports/report.ts';
export {
  type EarlierRecords,
  type SlurmJobRecord,
  type SlurmJobs,
  slurmIndexKeys,
  slurmJobKey,
} from './reports/slurm-jobs.ts';
export { countTasks, type TaskGroup } from './reports/task-groups.ts';
export type { TravelTotals } from './reports/totals.ts';
export { FINGERPRINTED_DIRS, isCoveredByFingerprint, NOT_FINGERPRINTED } from './rules/fingerprint.ts';
export { isWithin, neverLeavesMatcher, PathRules, STAGING_PREFIX } from './rules/path-rules.ts';
export { SHRUNK_MEMORY_MB } from './rules/shrunk-memory.ts';
export { commonSites, includesSites, type Sites } from './rules/sites.ts';
export { STARTUP_FILES } from './rules/startup-files.ts';
export type * from './rules/travel-rules.ts';
export * from './snapshot/history.ts';
export * from './snapshot/listing.ts';
export type * from './snapshot/snapshot.ts';
export * from './snapshot/wanted.ts';
export { mayBeWritable, writableTops } from './snapshot/writable-tops.ts';
export {
  allocationOf,
  givenValue,
  type JobAllocation,
  tagsOf,
  undisturbedMs,
} from './submission/allocation.ts';
export { whyKeptHome } from './submission/kept-home.ts';
export { logNamesOf, MAX_PADDED_DIGITS, NO_ARRAY_INDEX } from './submission/log-names.ts';
export { exportedVariables, sentVariables } from './submission/sent-variables.ts';
export { COPY_DIR, SLURM_COMMANDS, SRUN_SIGN_DIR, slurmUseOf } from './submission/slurm-use.ts';
export {
  accountIn,
  releaseOf,
  slurmVariables,
  VARIABLE_BY_SBATCH_OPTION,
} from './submission/slurm-variables.ts';
export type * from './submission/submission.ts';
