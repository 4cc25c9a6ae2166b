// Rewrites the messages that a lying or colluding site sends.
import { LIMITS, type PeerMessage, type Rating, type SiteId } from '@intertie/protocol';
import type { Site } from '../scenario/model.ts';
import { isColluding, isLying } from '../scenario/site-behaviour.ts';

const FORGED_WEIGHT = 1_000;

type Sites = Iterable<{ id: SiteId; site: Site }>;

/** The message as it leaves `sender`. An honest site's is unchanged. */
export function falsified(message: PeerMessage, sender: Site, nowMs: number, all: Sites): PeerMessage {
  if (message.kind === 'ratings')
    return isColluding(sender, nowMs) ? { ...message, ratings: forgedRatings(all) } : message;
  return isLying(sender, nowMs) ? claimingIdle(message, sender) : message;
}

/** Colluders say the best that can be said of each other, and the worst of the rest. */
function forgedRatings(all: Sites): Rating[] {
  return [...all].slice(0, LIMITS.ratings).map(({ id, site: { colludes } }) => {
    const [good, bad] = colludes ? [FORGED_WEIGHT, 0] : [0, FORGED_WEIGHT];
    const succeededAgoMs = colludes ? 0 : undefined;
    return { site: id, successes: good, failures: bad, right: good, wrong: bad, succeededAgoMs };
  });
}

function claimingIdle(message: PeerMessage, { cpus }: Site): PeerMessage {
  if (message.kind !== 'advert' && message.kind !== 'report') return message;
  const gaps = [{ nodeClass: 0, cpus, memoryBytes: 0, gpus: 0 }];
  const load = { version: message.load.version, gaps, waitMs: 0, queueOpen: true };
  if (message.kind === 'report') return { ...message, load };
  const failureRates = { ...message.failureRates, nodePerHour: 0, software: 0, linkPerHour: 0 };
  return { ...message, load, failureRates };
}
