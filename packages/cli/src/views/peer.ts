import type { OutsiderInfo, PeerInfo, RatingInfo, SubmittedInfo, TermsInfo } from '@intertie/api';
import { formatDuration, formatSize } from '@intertie/common';
import { pluralize, recordTable, table } from '../terminal/print.ts';
import { percent } from './estimate.ts';
import { suspensionOf } from './suspension.ts';

const MAX_NAMED = 20;

const ASPECTS = {
  finishes: 'finishes tasks',
  punctual: 'starts them on time',
  right: 'returns right results',
} as const;

function rounded(value: number): string {
  return String(Number(value.toFixed(value < 10 ? 1 : 0)));
}

function stateOf(peer: PeerInfo): string {
  const { connected, standby, problem, relay, takesGuests, draining, avoided } = peer;
  if (peer.suspended) return 'suspended';
  if (!connected && !standby) return `away${problem ? `: ${problem}` : ''}`;
  if (peer.suspendsUs) return 'waiting to confirm this site';
  if (avoided) return 'avoided';
  const drain = peer.diskFull ? ', disk full' : ', draining';
  const refusal = takesGuests === false ? ', takes no guests' : draining ? drain : '';
  if (standby) return `on standby${refusal}`;
  return `connected${relay ? ` through ${relay}` : ''}${refusal}`;
}

function termsText({ accepts, maxCpus, maxTimeMs, maxInputBytes }: TermsInfo): string {
  if (!accepts) return 'nothing';
  const caps = [
    maxCpus === null ? 'any idle CPUs' : `up to ${pluralize(maxCpus, 'CPU')}`,
    ...(maxTimeMs === null ? [] : [`${formatDuration(maxTimeMs)} a task`]),
    ...(maxInputBytes === null ? [] : [`${formatSize(maxInputBytes)} of files`]),
  ];
  return caps.join(', ');
}

export function outsiderLines(outsiders: readonly OutsiderInfo[]): string[] {
  const rows = outsiders.map((site) => ({
    SITE: site.name,
    STATE: site.state,
    'INTRODUCED BY': site.introducedBy,
    'PEER ID': site.peerId,
    ADDRESS: site.addresses[0] ?? null,
  }));
  return recordTable(rows);
}

function avoidanceLines({ name, avoided }: PeerInfo): string[] {
  if (!avoided) return [];
  const when = avoided.probeInMs > 0 ? `in ${formatDuration(avoided.probeInMs)}` : 'now';
  return [`${name} is avoided: ${avoided.reason}. One task may try it ${when}.`];
}

export const OUT_OF_DATE_EFFECT =
  'It gets no task with a link, a Makefile or over 64 files among its inputs, and a task that fails there is tried at a newer site.';

function suspensionLines(peer: PeerInfo): string[] {
  const suspension = suspensionOf(peer);
  return suspension ? [`${peer.name}: ${suspension.text} ${suspension.cure}`] : [];
}

function outOfDateLines({ name, outOfDate }: PeerInfo): string[] {
  return outOfDate ? [`${name} is out of date. ${OUT_OF_DATE_EFFECT}`] : [];
}

/** Formats a rating and the number of this site's own observations behind it, as in "98% (41)". */
function ratingText({ chance, firstHand }: RatingInfo): string {
  return `${percent(chance)} (${Math.round(firstHand.successes + firstHand.failures)})`;
}

/** What the peer's nodes are known to have. */
function valuesOf({ nodeClasses }: PeerInfo, part: 'cpuLevel' | 'libc'): string | null {
  return [...new Set(nodeClasses.flatMap((node) => node[part] ?? []))].sort().join() || null;
}

export function peersLines(peers: readonly PeerInfo[]): string[] {
  const rows = peers.map((peer) => ({
    SITE: peer.name,
    CPUS: peer.cpus,
    'IN USE': peer.busyCpus,
    'ON OFFER': peer.idleCpus,
    FINISHES: ratingText(peer.ratings.finishes),
    'ON TIME': ratingText(peer.ratings.punctual),
    RIGHT: ratingText(peer.ratings.right),
    SPEED: peer.speed.toFixed(2),
    'OURS THERE': peer.ourTasks,
    'THEIRS HERE': peer.itsGuests,
    LEVEL: valuesOf(peer, 'cpuLevel'),
    LIBC: valuesOf(peer, 'libc'),
    TAGS: peer.tags.join() || null,
    STATE: stateOf(peer),
  }));
  const notes = peers.flatMap((peer) => [
    ...suspensionLines(peer),
    ...avoidanceLines(peer),
    ...outOfDateLines(peer),
  ]);
  return [...recordTable(rows), ...(notes.length > 0 ? ['', ...notes] : [])];
}

export function peerLines(peer: PeerInfo): string[] {
  const { name, ratings, speed, failureRates, allowance, onProbation, credibility } = peer;
  const counts = ({ successes, failures }: RatingInfo['firstHand']): string =>
    `${rounded(successes)} yes, ${rounded(failures)} no`;
  const rows = Object.entries(ASPECTS).map(([aspect, words]) => {
    const { chance, firstHand, hearsay } = ratings[aspect as keyof typeof ASPECTS];
    return [words, percent(chance), counts(firstHand), counts(hearsay)];
  });
  const every = (perHour: number): string =>
    perHour < 1e-7 ? 'never' : `every ${rounded(1 / perHour)} hours`;
  return [
    `${name} (${peer.peerId}) is ${stateOf({ ...peer, avoided: null })}.`,
    ...avoidanceLines(peer),
    ...suspensionLines(peer),
    ...outOfDateLines(peer),
    '',
    ...table(['WHETHER IT', 'CHANCE', 'WE SAW', 'OTHERS SAY, WEIGHED'], rows),
    '',
    ...(peer.itsTerms ? [`It lends us ${termsText(peer.itsTerms)}.`] : []),
    `We lend it ${termsText(peer.ourTerms)}.`,
    `Speed: ${speed.toFixed(2)} times ours.`,
    `Failures: a node ${every(failureRates.nodePerHour)}, the link ${every(failureRates.linkPerHour)}, its software in ${percent(failureRates.software)} of attempts.`,
    `It may hold ${allowance} of our tasks${onProbation ? ', and is on probation' : ''}.`,
    `CPU-hours in all time: we gave it ${rounded(peer.givenCpuHours)}, and received ${rounded(peer.receivedCpuHours)}.`,
    ...(credibility === null ? [] : [`Its ratings of others count for ${percent(credibility)}.`]),
  ];
}

export function recipientsLine({ id, recipients, laterRecipients }: SubmittedInfo): string {
  const [named, more] = [recipients.slice(0, MAX_NAMED), recipients.length - MAX_NAMED];
  const now = more > 0 ? `${named.join(', ')} and ${more} more (--json lists all)` : named.join(', ');
  const all = [now, laterRecipients ? 'partners that join later' : ''].filter(Boolean).join(', and to ');
  return `The files of job ${id} ${all ? `may go to ${all}` : 'stay at this site'}.`;
}
