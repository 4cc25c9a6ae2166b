export { workProblem } from './check-work.ts';
export { chunkHead } from './chunk-head.ts';
export { type Codec, firstProblem, ifUnknownKind, MalformedError, UnknownKindError } from './codec.ts';
export { codecs } from './codecs.ts';
export { contentHashOf, haveSameContent, isDirectory } from './entries.ts';
export {
  FEATURES,
  type Feature,
  featureOfTag,
  featuresOfOptions,
  featureTag,
  lackedFeatures,
} from './features.ts';
export { fixedParent, globMatcher } from './glob.ts';
export { PROTOCOLS, TOPICS } from './ids.ts';
export { readInvitation, writeInvitation } from './invitation-token.ts';
export { LIMITS } from './limits.ts';
export { name as nameSchema, type SiteId } from './messages/fields.ts';
export type {
  AttemptId,
  AttemptKey,
  Blob,
  FileReply,
  FileRequest,
  FileSet,
  ManifestEntry,
} from './messages/files.ts';
export {
  type Advert,
  type FailureRates,
  type Gap,
  isNewer,
  type Load,
  type NodeClass,
  type Profile,
  type Rating,
  type Ratings,
  type RuntimeEstimate,
  type Version,
} from './messages/gossip.ts';
export {
  type AttemptStatus,
  CAUSES,
  type Cause,
  type DeclineReason,
  type Gossip,
  type Heard,
  type Needs,
  type Offer,
  type OfferedTask,
  type Outcome,
  type PeerMessage,
  type Report,
  type Work,
} from './messages/handoff.ts';
export type { Invitation, JoinReply, JoinRequest } from './messages/join.ts';
export type { Introduction, Terms } from './messages/membership.ts';
export type { FromWorker, PoolRules, PoolTask, ToWorker } from './messages/pool.ts';
export { type JobPolicy, jobPolicy, type TaskOptions, taskOptions } from './options.ts';
export { findPathConflict, linkProblem, parentsOf, pathProblem, withParents } from './paths.ts';
export { type Signer, signGossip, type Verifier, verifyGossip } from './signatures.ts';
