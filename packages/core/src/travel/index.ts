export type * from './agent/queue-entry.ts';
export { isCompiler } from './check/compilers.ts';
export type * from './check/finished-copy.ts';
export type * from './check/verdict.ts';
export { type HomeReason, wordingOf } from './reasons/home-reason.ts';
export type * from './reports/report.ts';
export type * from './rules/travel-rules.ts';
export type * from './snapshot/snapshot.ts';
export type * from './submission/submission.ts';
