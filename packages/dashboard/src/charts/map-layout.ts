import type { PeerInfo } from '@intertie/api';
import { sortBy } from 'es-toolkit';
import { noteOn } from '../peer-status.ts';
import type { Size } from '../size.ts';

export const LINE_PX = 14;
const LINE_CHARS = 20;
const CHAR_PX = 7.4;
/** The length of ring that one peer and its name need at least. */
const PX_PER_NAMED = 125;
const PX_PER_DOT = 11;
const MAX_NAMED = 12;

interface Point {
  x: number;
  y: number;
}

export interface Placed extends Point {
  peer: PeerInfo;
}

interface Ellipse {
  rx: number;
  ry: number;
}

export function flowOf({ ourTasks, itsGuests }: PeerInfo): number {
  return ourTasks + itsGuests;
}

/** Breaks after a space, "-", "_" or "." where it can. No name is cut, since two may differ anywhere. */
export function linesOf(label: string): string[] {
  const line = new RegExp(
    `.{1,${LINE_CHARS}}$|.{${LINE_CHARS / 2},${LINE_CHARS - 1}}[ ._-]|.{${LINE_CHARS}}`,
    'g',
  );
  return label.match(line) ?? [];
}

/** The room that the largest of these peers' labels takes. It is never less than that of two short lines. */
function labelSizeOf(peers: PeerInfo[]): Size {
  const labels = peers.map((peer) => [...linesOf(peer.name), ...linesOf(noteOn(peer))]);
  return {
    width: CHAR_PX * Math.max(14, ...labels.flat().map((line) => line.length)),
    height: LINE_PX * Math.max(2, ...labels.map((lines) => lines.length)),
  };
}

function perimeter({ rx, ry }: Ellipse): number {
  return 2 * Math.PI * Math.sqrt((rx ** 2 + ry ** 2) / 2);
}

/** Places the peers at equal distances along the ring, clockwise from `startAngle`. */
function placeAlong(ring: Ellipse, peers: PeerInfo[], startAngle: number): Placed[] {
  const steps = 2_000;
  const pointAt = (step: number): Point => {
    const angle = startAngle + (2 * Math.PI * step) / steps;
    return { x: ring.rx * Math.cos(angle), y: ring.ry * Math.sin(angle) };
  };
  let length = 0;
  const lengths = Array.from({ length: steps }, (_, step) => {
    const [from, to] = [pointAt(step), pointAt(step + 1)];
    length += Math.hypot(to.x - from.x, to.y - from.y);
    return length;
  });
  return peers.map((peer, at) => ({
    peer,
    ...pointAt(lengths.findIndex((reached) => reached > (length * at) / peers.length)),
  }));
}

/**
 * The `count` peers with the most work, in the order of `peers`. Tasks count only by their order of magnitude, so that
 * the picture does not change with each one.
 */
export function mostImportant(peers: PeerInfo[], count: number): PeerInfo[] {
  const ranked = sortBy(peers, [
    (peer) => -Math.ceil(Math.log10(1 + flowOf(peer))),
    (peer) => -(peer.givenCpuHours + peer.receivedCpuHours),
    (peer) => -Number(peer.connected),
  ]);
  const chosen = new Set(ranked.slice(0, count));
  return peers.filter((peer) => chosen.has(peer));
}

/**
 * This site is at the origin. The peers that matter most stand around it with their names, and the rest
 * are dots along the rim. Both keep the order in which they were given.
 */
export function layOut(peers: PeerInfo[], { width, height }: Size): { named: Placed[]; dots: Placed[] } {
  const label = labelSizeOf(mostImportant(peers, MAX_NAMED));
  const pxPerNamed = Math.max(PX_PER_NAMED, label.width + 16, label.height + 80);
  const ringWithin = (insetPx: number): Ellipse => ({
    rx: Math.max(60, Math.min((width - label.width) / 2 - 10, height * 0.85) - insetPx),
    ry: Math.max(60, height / 2 - label.height - 34 - insetPx),
  });
  const capacityOf = (ring: Ellipse): number => Math.min(MAX_NAMED, Math.floor(perimeter(ring) / pxPerNamed));
  const rim = { rx: Math.min(width / 2 - 6, height), ry: height / 2 - 6 };
  const rimCount =
    peers.length <= capacityOf(ringWithin(0)) ? 0 : Math.ceil((peers.length * PX_PER_DOT) / perimeter(rim));
  const ring = ringWithin(rimCount === 0 ? 0 : 14 + Math.min(3, rimCount) * PX_PER_DOT);

  const named = mostImportant(peers, capacityOf(ring));
  const others = peers.filter((peer) => !named.includes(peer));
  const dots = Array.from({ length: rimCount }, (_, lap) => {
    const insetPx = (lap % 3) * PX_PER_DOT;
    const onLap = others.filter((_, at) => at % rimCount === lap);
    return placeAlong({ rx: rim.rx - insetPx, ry: rim.ry - insetPx }, onLap, -Math.PI / 2);
  });
  // The first peer is level with this site, where there is most room. Four peers go on the diagonals instead.
  const startAngle = named.length === 1 ? 0 : named.length === 4 ? -0.75 * Math.PI : Math.PI;
  return { named: placeAlong(ring, named, startAngle), dots: dots.flat() };
}
