import * as z from 'zod';
import * as wire from '../gen/intertie/v1/handoff_pb.ts';
import { LIMITS } from '../limits.ts';
import { taskOptions } from '../options.ts';
import { cellsChecker } from '../placeholders.ts';
import {
  cells,
  count,
  detail,
  durationMs,
  enumByName,
  name,
  oneof,
  onWire,
  optionalList,
  relativePath,
  uint64,
  type ValidatorsOf,
  words,
} from './fields.ts';
import { attemptId, blob, fileSet, mounts } from './files.ts';
import { abi, advert, load, ratings, resources, systemIdentity, tags, version } from './gossip.ts';
import { hello, introductions, terms } from './membership.ts';

export const needs = z.object({
  ...resources,
  cpus: count(LIMITS.cpus, 1),
  platform: name.optional(),
  tags,
  ranks: count(LIMITS.ranks, 1).optional(),
  cpuLevel: name.optional(),
  programs: abi.optional(),
  ...systemIdentity.shape,
});
export type Needs = z.output<typeof needs>;

const wireOptions = onWire(wire.WorkSchema, taskOptions.shape);
// An option that handoff.proto lacks would be dropped on the wire, so it must not compile.
type WireOptions = Pick<ValidatorsOf<wire.Work>, keyof typeof wireOptions>;

/** What the tasks of one job have in common. */
export const work = z.object({
  owner: name,
  command: words(z.string(), LIMITS.commandWords, LIMITS.commandBytes).min(1),
  env: words(z.string().regex(/^[A-Za-z_]\w*=/, 'must be NAME=VALUE'), LIMITS.envVariables, LIMITS.envBytes),
  needs,
  inputs: fileSet.optional(),
  outputs: z.array(relativePath).max(LIMITS.outputPatterns),
  exactOutputs: z.boolean().optional(),
  soleTask: z.boolean().optional(),
  mounts: optionalList(mounts),
  ...(wireOptions satisfies WireOptions),
} satisfies ValidatorsOf<wire.Work>);
export type Work = z.output<typeof work>;

const offeredTask = z.object({
  attempt: attemptId,
  inputs: fileSet.optional(),
  item: relativePath.optional(),
  expectedMs: durationMs,
  startWithinMs: durationMs,
  committed: z.boolean(),
  atMostOnce: z.boolean().optional(),
  cells: optionalList(cells),
});
export type OfferedTask = z.output<typeof offeredTask>;

const cause = enumByName<typeof wire.Cause>(wire.CauseSchema);
export type Cause = z.output<typeof cause>;

export const outcome = z.object({
  cause,
  exitCode: count(255).optional(),
  detail,
  runtimeMs: uint64(),
  outputs: fileSet.optional(),
  stdout: blob.optional(),
  stderr: blob.optional(),
  nodeInDoubt: z.boolean().optional(),
  noStartRecorded: z.boolean().optional(),
  missingLibc: name.optional(),
});
export type Outcome = z.output<typeof outcome>;

const declineReason = enumByName<typeof wire.DeclineReason>(wire.DeclineReasonSchema);
export type DeclineReason = z.output<typeof declineReason>;

const attemptStatus = z.object({
  attempt: attemptId,
  state: oneof(
    z.discriminatedUnion('kind', [
      z.object({ kind: z.literal(['reserved', 'accepted', 'running']) }),
      outcome.extend({ kind: z.literal('ended') }),
      z.object({ kind: z.literal('declined'), reason: declineReason }),
    ]),
  ),
});
export type AttemptStatus = z.output<typeof attemptStatus>;

const offer = z.object({
  work,
  tasks: z.array(offeredTask).max(LIMITS.attemptsPerMessage),
  leaseMs: uint64(LIMITS.durationMs, LIMITS.minLeaseMs),
});
export type Offer = z.output<typeof offer>;

/** A cell such as ".." must not lead an output out of the task's directory. */
function hasSoundCells({ work, tasks }: Offer): boolean {
  if (!tasks.some(({ cells }) => cells)) return true;
  const problemOf = cellsChecker(work);
  return tasks.every(({ item, cells }) => !cells || (item === undefined && !problemOf(cells)));
}

const prefetchRequest = z.object({
  id: attemptId,
  inputs: fileSet.optional(),
  trees: z.array(fileSet).max(LIMITS.mounts),
  checkOnly: z.boolean(),
});
export type PrefetchRequest = z.output<typeof prefetchRequest>;

const prefetched = z.object({
  id: attemptId,
  answer: oneof(
    z.discriminatedUnion('kind', [
      z.object({
        kind: z.literal('done'),
        sets: z.array(z.object({ missingBytes: uint64() })).max(LIMITS.mounts + 1),
      }),
      z.object({ kind: z.literal('declined'), reason: declineReason }),
      z.object({ kind: z.literal('failed') }),
    ]),
  ),
});
export type Prefetched = z.output<typeof prefetched>;

const report = z.object({ statuses: z.array(attemptStatus).max(LIMITS.attemptsPerMessage), load });

const heard = z.object({ latest: version.optional(), markEpoch: count(2 ** 32 - 1), markSerial: uint64() });
export type Heard = z.output<typeof heard>;

export const peerMessage = oneof(
  z.discriminatedUnion('kind', [
    hello.extend({ kind: z.literal('hello') }),
    terms.extend({ kind: z.literal('terms') }),
    introductions.extend({ kind: z.literal('introductions') }),
    heard.extend({ kind: z.literal('heard') }),
    advert.extend({ kind: z.literal('advert') }),
    ratings.extend({ kind: z.literal('ratings') }),
    offer.extend({ kind: z.literal('offer') }).refine(hasSoundCells, 'has cells that cannot be filled in'),
    z.object({
      kind: z.literal(['commit', 'stop', 'release']),
      attempts: z.array(attemptId).max(LIMITS.attemptsPerMessage),
    }),
    report.extend({ kind: z.literal('report') }),
    z.object({
      kind: z.literal('prefetch'),
      requests: z.array(prefetchRequest).max(LIMITS.prefetchRequests),
    }),
    prefetched.extend({ kind: z.literal('prefetched') }),
  ]),
);
export type PeerMessage = z.output<typeof peerMessage>;

/** The messages that may also travel by gossip. */
export type Gossip = Extract<PeerMessage, { kind: 'advert' | 'ratings' }>;
