import type { SiteId } from '@intertie/protocol';
import type { Basis } from '../prediction/baseline.ts';

/** The chance that each component works for the length of one task. Their product is the task's chance. */
export interface SurvivalTerms {
  nodes: number;
  link: number;
  /** The chance that the site's software does not fail. */
  software: number;
  /** The chance that the job's own software does not fail, from the failure rate that its user gave. */
  job: number;
  /** This factor is below one if other sites report more failures there than we have seen. */
  reports: number;
}

/** The files that must reach a peer before a task can start there. */
export interface TransferForecast {
  /** The bytes that the peer lacks. */
  bytes: number;
  /** The size of all that the task needs. */
  totalBytes: number;
  /** The time that is left, if the transfer has begun. */
  ms: number;
}

/** What we expect of running one task at one site. */
export interface Forecast {
  site: SiteId;
  waitMs: number;
  /** The site's start delay, plus the whole transfer. */
  stagingMs: number;
  /** Absent at home, and for a task that needs no files. */
  transfer?: TransferForecast;
  runtimeMs: number;
  /** The uncertainty of the site's speed, as the standard deviation of its logarithm. */
  doubt: number;
  basis: Basis;
  /** The chance that no node, link or software fails while the task runs there. */
  survival: number;
  /** Absent if every term is one. */
  terms?: SurvivalTerms;
  /** Set when the job has a deadline. */
  deadlineChance?: number;
}

export interface Candidate extends Forecast {
  /** A factor on the runtime, which is above one if another site's gap fits the task better. */
  handicap: number;
  /** The sampled time to a successful result. The lowest wins. */
  drawnMs: number;
}

export interface RuledOut {
  site: SiteId;
  obstacle: Obstacle;
  /** Set for a peer that the job may use, if the task needs files. */
  transfer?: TransferForecast;
}

export interface Shortlist {
  /** If home is among the sites, it is the first. */
  sites: readonly SiteId[];
  ruledOut: readonly RuledOut[];
}

/** A placement with its reasons, recorded as it was made. `explain` shows this and nothing else. */
export interface Decision {
  at: number;
  ground: Ground;
  /** The chosen site comes first. */
  candidates: Candidate[];
  ruledOut: RuledOut[];
  /** How many sites were left out of the two lists, which are bounded. */
  unlisted: number;
}

export const MAX_LISTED = 8;

export function recordDecision(
  at: number,
  ground: Ground,
  ranking: Candidate[],
  others: RuledOut[],
  knownSites: number,
): Decision {
  const [candidates, ruledOut] = [ranking.slice(0, MAX_LISTED), others.slice(0, MAX_LISTED)];
  return { at, ground, candidates, ruledOut, unlisted: knownSites - candidates.length - ruledOut.length };
}

/** Why a site was chosen. */
export type Ground = keyof typeof GROUND_WORDS;

export const GROUND_WORDS = {
  'idle-at-home': 'home had idle CPUs, and no peer was expected to be clearly quicker',
  'only-choice': 'no other site could take it just then',
  'best-draw': 'it drew the earliest finish',
  probe: 'the site is being avoided, and it was time to see whether it has been mended',
  nowhere: 'no site can take it just now',
};

/** Why a site cannot take a task. Each text is shown after the site's name. */
export type Obstacle = keyof typeof OBSTACLE_WORDS;

export const OBSTACLE_WORDS = {
  cpus: 'has no node with that many CPUs',
  memory: 'has no node with that much memory',
  gpus: 'has no node with that many GPUs',
  'no-nodes': 'has no machines yet',
  platform: 'has another platform',
  'cpu-level': 'has no node that is known to have that instruction set level',
  programs: "has no node that is new enough for the job's programs",
  system: "has no node that is known to run the system of this site's nodes",
  'cpu-model': "has no such node with the kind of CPU of this site's nodes",
  'no-copies': 'takes no copies of Slurm jobs',
  'has-original': 'has the Slurm job of which this is a copy',
  tags: 'lacks a tag that the job needs',
  'out-of-date': 'runs an older Intertie, which may get this job wrong',
  'not-permitted': 'is not among the sites that the job allows',
  'no-advert': 'has not been heard from lately',
  'not-shared': "may not receive this job, by this site's rules",
  'no-consent': 'is another site, and jobs leave this one only with --forward',
  'no-guests': 'takes no guests',
  'no-sandbox': "has no sandbox, so it runs only its administrator's tasks",
  'no-mounts': 'has no sandbox, which an image, an environment or a carried path needs',
  'not-welcome': 'takes no guests from this site',
  'cpu-cap': 'lends this site fewer CPUs than one task needs',
  'time-cap': 'lets no guest run that long',
  'over-cap': 'has lent this site all that its caps allow for now',
  draining: 'is being drained',
  'disk-full': 'has too little room on its disk',
  inputs: 'takes no guest with inputs this large',
  'over-quota': 'has no room for these inputs beside the files that it holds',
  disconnected: 'is not connected',
  suspended: 'is suspended, until the administrator here confirms it',
  'suspends-us': 'has suspended this site, until its administrator confirms it',
  'failed-there': 'has failed this task already',
  'too-old': 'stopped a task of this job with an illegal instruction or too old a C library',
  'no-newer': 'is not known to be newer than a site that could not run this job',
  voted: 'has given a result for this task already',
  unproven: 'has yet to prove itself, and this task has failed once',
  distrusted: 'is being avoided; `intertie peers` says why',
  unreliable: 'is less reliable for this job than --min-reliability',
  'less-reliable': 'is less reliable for this job than another site',
  'holds-enough': 'holds as many of our tasks as its record allows',
  'kept-for-other': 'has its next slots kept for another job of this site, whose turn it is',
  'declined-lately': 'declined an offer a moment ago',
  'awaits-inputs': "is still fetching the job's files",
  'checking-files': "is being asked which of the job's files it has",
  'lacks-files': "must fetch the job's files first",
  'slow-transfer': "would get the job's files too late to be of use",
  'no-quicker': 'is not known to be clearly quicker than home',
  'too-far': 'would take longer to get the task than it waits at home',
  full: 'has no free slot that fits',
};
