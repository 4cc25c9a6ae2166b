export type { Administration, Done } from './administration.ts';
export { type AuditEntry, auditKeys, type OpenAuditEntry, type Party, timeKey } from './audit/entry.ts';
export type { Tally } from './audit/usage.ts';
export type { Census } from './census.ts';
export { chunks } from './chunks.ts';
export {
  type AttemptKey,
  attemptKey,
  type Backend,
  type BackendChange,
  type BackendUpdate,
  type Capacity,
  type Launch,
  type Supplier,
} from './driver/backend.ts';
export { COUNTERS_KEY } from './driver/context.ts';
export { type Clock, Driver, type Ports, type Reply } from './driver/driver.ts';
export type { FileRefs, Notice, Transfer } from './driver/effects.ts';
export type { Event, Instant } from './driver/events.ts';
export { seededRandom } from './driver/random.ts';
export {
  emptyRecords,
  jobKey,
  OPEN_TABLES,
  type OpenRecords,
  STORE_FORMAT,
  type Table,
  type Tables,
  taskKey,
  type Write,
} from './driver/records.ts';
export { Gateway, type Submitted } from './gateway.ts';
export { CAUSE_FACTS } from './jobs/causes.ts';
export { EarlierOutputs, type Refreshed } from './jobs/earlier-outputs.ts';
export { countIndices, type IndexRange, IndexSet, normaliseRanges, rangesOf } from './jobs/index-set.ts';
export {
  checkAbsent,
  checkFailuresMended,
  type EarlierJob,
  FeedError,
  type InputRefresh,
  linkedJobs,
  staleInput,
} from './jobs/input-refresh.ts';
export {
  closedCount,
  type Dependency,
  type JobId,
  type JobRecord,
  type JobSpec,
  type JobState,
  jobState,
  type Progress,
  type TaskInputs,
} from './jobs/job.ts';
export { indexKeys, indexPrefix, type JobFilter, rerunPrefix } from './jobs/job-index.ts';
export { escapeGlob, fileRefBytes, fillIn, fillInPattern, isEmpty, resultsOf } from './jobs/launch.ts';
export type { KeyedRequest, Receipts } from './jobs/receipts.ts';
export { featuresForInputs, requiring } from './jobs/required-features.ts';
export { indicesProblem, ownInputsProblem } from './jobs/submission.ts';
export {
  type Attempt,
  type ClosedTask,
  decidingAttempt,
  type OpenTask,
  type PastAttempt,
  pageOf,
  runningAttempt,
  type TaskPage,
  type TaskState,
} from './jobs/task.ts';
export { bareOutcome, MAX_SITE_FAILURES } from './jobs/verdict.ts';
export {
  type BatchNode,
  BatchOutlook,
  couldHold,
  type Outlook,
  wouldStart,
} from './local-scheduling/batch-outlook.ts';
export { Crowding } from './local-scheduling/crowding.ts';
export {
  cacheAllowanceBytes,
  type DiskLevel,
  type DiskSpace,
  type DiskStatus,
  diskLevelOf,
  diskStatusOf,
  guestRoomBytes,
  ownRoomBytes,
} from './local-scheduling/disk-space.ts';
export { EasyScheduler, type Planning } from './local-scheduling/easy-scheduler.ts';
export type { Executor, ExecutorListener } from './local-scheduling/executor.ts';
export {
  type GuestUse,
  guestDiskBytes,
  guestMemoryBytes,
  guestsToStop,
  isFromPartner,
  isShortage,
  type MachineMemory,
  outgrowsDisk,
  outgrowsMemory,
  SHORTAGES,
  totalBytes,
} from './local-scheduling/guest-limits.ts';
export type { NodeSpec } from './local-scheduling/node.ts';
export { OwnerFirst, type OwnerRules, type Reading, type Shift } from './local-scheduling/owner-first.ts';
export { type Request as SchedulerRequest, UNKNOWN_WAIT_MS } from './local-scheduling/request.ts';
export { perRank } from './local-scheduling/resources.ts';
export { ScheduledBackend } from './local-scheduling/scheduled-backend.ts';
export { type RoomProbe, SpoolGuard } from './local-scheduling/spool-guard.ts';
export { StrideQueue } from './local-scheduling/stride-queue.ts';
export { Updates } from './local-scheduling/updates.ts';
export { attemptsIn, Conduct, OFFENCE_WORDS, type Offence } from './membership/conduct.ts';
export type { Invitations, Invitee } from './membership/invitations.ts';
export type { Links } from './membership/links.ts';
export type { Members } from './membership/members.ts';
export type { Suspended, Suspensions } from './membership/suspensions.ts';
export type { Users } from './membership/users.ts';
export type { Worker, Workers } from './membership/workers.ts';
export { FEED_ADVICE, type Fed, type Feed, type FeedFailure, feedsOf } from './modular/feeding.ts';
export { graphProblem } from './modular/graph.ts';
export { type InputSource, InputTree } from './modular/input-tree.ts';
export {
  aboutModule,
  type ModularRecord,
  type ModularSpec,
  wholeProgress,
  wholeState,
} from './modular/modular-job.ts';
export type { ModularJobs } from './modular/modular-jobs.ts';
export type { SiteChoice } from './modular/site-choice.ts';
export type { PeerSummary } from './peer-summary.ts';
export { type Decision, GROUND_WORDS, OBSTACLE_WORDS, type RuledOut } from './placement/decision.ts';
export { drawChances } from './placement/draw.ts';
export type { Estimate, Prospect } from './placement/estimator.ts';
export { mustSpan } from './placement/match.ts';
export { CERTAIN } from './placement/survival.ts';
export type { WaitingTasks, WaitReason } from './placement/wait-reasons.ts';
export { featuresOf } from './prediction/features.ts';
export { HistoryPredictor } from './prediction/history-predictor.ts';
export { perHour } from './reputation/failure-model.ts';
export { type HasOther, NodeRatings } from './reputation/node-ratings.ts';
export { AVOIDANCE_WORDS } from './reputation/reputation.ts';
export type { Score } from './reputation/scores.ts';
export { PARTS, type Part, type Settings } from './settings.ts';
export { Allowance, type Pace } from './sharing/allowance.ts';
export { type Caps, FORWARDING_MODES, OPEN_RULES, type Rate, type Rules } from './sharing/rules.ts';
export { excessBytes, type SpoolUse } from './storage/quota.ts';
export { LOST_IN_RESTORE, Restoration, type RestorationReport } from './storage/restoration.ts';
export type { ResultTotals } from './storage/result-totals.ts';
export type { Retention } from './storage/retention.ts';
export { absenceOf, type KeepReason, reasonToKeep, Takers, type WholeJob } from './storage/retention.ts';
export type { RollbackDetector } from './storage/rollback-detector.ts';
export type { Uploads } from './storage/uploads.ts';
export { MAX_CLAIMS_PER_USER } from './storage/uploads.ts';
export { DAY_MS, HOUR_MS } from './time.ts';
export type { View } from './view.ts';
