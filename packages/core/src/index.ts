export type { Administration } from './administration/administration.ts';
export type { AdminResult, PartnerAdministration } from './administration/partner-administration.ts';
export { type AuditEntry, auditKeys, type OpenAuditEntry, type Party, timeKey } from './audit/entry.ts';
export type { DailyUsage } from './audit/usage.ts';
export * from './backend/backend.ts';
export { BatchBackend } from './batch-scheduling/batch-backend.ts';
export type { EndRecords } from './batch-scheduling/endings.ts';
export type * from './batch-scheduling/listings.ts';
export { nodesIn } from './batch-scheduling/listings.ts';
export { type NodeReport, NodeSystems, type PartitionSystem } from './batch-scheduling/node-systems.ts';
export type * from './batch-scheduling/ports.ts';
export type { BatchSettings, Queue } from './batch-scheduling/settings.ts';
export { COUNTERS_KEY } from './context/context.ts';
export type { FileRefs, Notice, SetRef, TaskPage, Transfer } from './context/effects.ts';
export type { JobId } from './context/numbering.ts';
export { type Caps, FORWARDING_MODES, isAmong, OPEN_RULES, type Rate, type Rules } from './context/rules.ts';
export type { Settings } from './context/settings.ts';
export type { Estimate, FinishEstimate } from './estimates/estimator.ts';
export type { WaitingTasks, WaitReason } from './estimates/wait-reasons.ts';
export { Driver, type Ports } from './gateway/driver.ts';
export type { Event } from './gateway/events.ts';
export { Gateway, type Submitted } from './gateway/gateway.ts';
export { DEFAULT_STRATEGIES, type Strategies } from './gateway/strategies.ts';
export * from './gateway/tables.ts';
export { EarlierOutputs, type Refreshed } from './job-inputs/earlier-outputs.ts';
export * from './job-inputs/input-refresh.ts';
export { type InputSource, InputTree, sourceNameOf } from './job-inputs/input-tree.ts';
export { featuresForInputs, requiring } from './job-inputs/required-features.ts';
export { type TakenOutput, TakenOutputs } from './job-inputs/taken-outputs.ts';
export { CAUSE_FACTS } from './jobs/causes.ts';
export { type Decision, GROUND_WORDS, OBSTACLE_WORDS, type RuledOut } from './jobs/decision.ts';
export { FEED_ADVICE, type Feed, type FeedFailure, feedsOf, type InputRefresh } from './jobs/feeding.ts';
export { ILLEGAL_INSTRUCTION_EXIT_CODE } from './jobs/incompatibility.ts';
export { countIndices, type IndexRange, IndexSet, normaliseRanges, rangesOf } from './jobs/index-set.ts';
export * from './jobs/job.ts';
export { copyPrefix, indexKeys, indexPrefix, type JobFilter, rerunPrefix } from './jobs/job-index.ts';
export {
  fileRefBytes,
  inputsOfLaunch,
  isEmpty,
  resultsOf,
  sharedSetsOf,
  treesOf,
  uploaderOf,
} from './jobs/launch.ts';
export type { ResultTotals } from './jobs/result-totals.ts';
export {
  type Attempt,
  type ClosedTask,
  decidingAttempt,
  type OpenTask,
  type PastAttempt,
  pageOf,
  runningAttempt,
} from './jobs/task.ts';
export { bareOutcome, MAX_SITE_FAILURES } from './jobs/verdict.ts';
export type { Invitations, Invitee } from './joining/invitations.ts';
export type { Suspended, Suspensions } from './joining/suspensions.ts';
export type { Links } from './links/links.ts';
export { attemptsIn, OFFENCE_WORDS, type Offence, PeerRateLimiter } from './links/peer-rate-limiter.ts';
export * from './local-scheduling/desktop-policy.ts';
export * from './local-scheduling/disk-space.ts';
export { EasyScheduler, type Planning } from './local-scheduling/easy-scheduler.ts';
export type { Executor, ExecutorListener } from './local-scheduling/executor.ts';
export * from './local-scheduling/guest-limits.ts';
export type { NodeSpec } from './local-scheduling/node.ts';
export type { SchedulerRequest } from './local-scheduling/request.ts';
export { ScheduledBackend } from './local-scheduling/scheduled-backend.ts';
export { type FreeSpaceProbe, SpoolGuard } from './local-scheduling/spool-guard.ts';
export { StrideQueue } from './local-scheduling/stride-queue.ts';
export { CERTAIN } from './matching/survival.ts';
export { NO_TRANSFER } from './matching/transfer-model.ts';
export type { Members } from './membership/members.ts';
export type { AccountRefusal, Users } from './membership/users.ts';
export type { Worker, Workers } from './membership/workers.ts';
export { graphProblem } from './modular/graph.ts';
export * from './modular/modular-job.ts';
export type { FeedResult, ModularJobs } from './modular/modular-jobs.ts';
export type { SiteChoice } from './modular/site-choice.ts';
export { NodeRatings } from './node-ratings/node-ratings.ts';
export { drawChances } from './placement/draw.ts';
export { type Baseline, DEFAULT_RUNTIME_MS } from './prediction/baseline.ts';
export { Distribution } from './prediction/distribution.ts';
export { type Features, featuresOf } from './prediction/features.ts';
export { isMeasurable } from './prediction/peer-delays.ts';
export { Predictor } from './prediction/predictor.ts';
export type { FileAccess } from './queries/file-access.ts';
export type { JobQueries } from './queries/job-queries.ts';
export type { PeerQueries, PeerSummary } from './queries/peer-queries.ts';
export type { SiteQueries } from './queries/site-queries.ts';
export { LOST_IN_RESTORE, Restoration, type RestorationReport } from './recovery/restoration.ts';
export type { RollbackDetector } from './recovery/rollback-detector.ts';
export { perHour } from './reputation/failure-model.ts';
export { AVOIDANCE_WORDS } from './reputation/reputation.ts';
export type { Score } from './reputation/scores.ts';
export { combinedAbi, commonAbi, isKnownToHave } from './resources/abi.ts';
export { perRank } from './resources/resources.ts';
export { withoutBareNames } from './resources/tags.ts';
export { type CacheBounds, type CacheItem, chooseEvictions } from './retention/eviction.ts';
export { excessBytes, type SpoolUse } from './retention/quota.ts';
export * from './retention/retention.ts';
export { MAX_CLAIMS_PER_USER, type Uploads } from './retention/uploads.ts';
export type { Sharing } from './sharing/sharing.ts';
export type { IdempotencyKeys, KeyedRequest } from './submission/idempotency-keys.ts';
export type { JobValidator } from './submission/job-validator.ts';
export { indicesProblem, ownInputsProblem } from './submission/spec-problems.ts';
export * from './travel/index.ts';
export type { Clock, Instant } from './util/clock.ts';
export { seededRandom } from './util/random.ts';
export { DAY_MS, HOUR_MS } from './util/time.ts';
export { TokenBucket, type TokenRate } from './util/token-bucket.ts';
