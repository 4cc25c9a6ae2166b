export * from './abi.ts';
export { tracingProblem, workProblem } from './check-work.ts';
export { chunkHead } from './chunk-head.ts';
export { type Codec, firstProblem, ifUnknownKind, MalformedError, UnknownKindError } from './codec.ts';
export { codecs } from './codecs.ts';
export { contentHashOf, haveSameContent, isDirectory, isPartial } from './entries.ts';
export * from './features.ts';
export { fixedParent, globMatcher } from './glob.ts';
export { PROTOCOLS, TOPICS } from './ids.ts';
export { readInvitation, writeInvitation } from './invitation-token.ts';
export { LIMITS } from './limits.ts';
export { cells as cellsSchema, name as nameSchema, type SiteId } from './messages/fields.ts';
export type * from './messages/files.ts';
export type * from './messages/gossip.ts';
export { abi, isNewer } from './messages/gossip.ts';
export type * from './messages/handoff.ts';
export type * from './messages/join.ts';
export type * from './messages/membership.ts';
export type * from './messages/pool.ts';
export { type Access, type SideEffect, TRACE_OUTPUTS, type Trace } from './messages/trace.ts';
export { type JobPolicy, jobPolicy, type TaskOptions, type TracedRun, taskOptions } from './options.ts';
export {
  findPathConflict,
  hasImage,
  linkProblem,
  linkTargetProblem,
  mountPathProblem,
  parentsOf,
  pathProblem,
  SANDBOX_DIRS,
  TEMPORARY_DIRS,
  TREE_ROOT,
  withParents,
} from './paths.ts';
export * from './placeholders.ts';
export { type Signer, signGossip, type Verifier, verifyGossip } from './signatures.ts';
export { splitTag, tagSchema } from './tags.ts';
export { checkedTreeBatchesOf, encodeTreeInParts, entryBatchesOf } from './tree-manifest.ts';
export * from './versions.ts';
