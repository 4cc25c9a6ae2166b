import type { LoadSample, PeerInfo, SiteInfo } from '@intertie/api';
import type { VNode } from 'preact';
import { compact, counted, shortened, whole } from '../format.ts';
import { Legend } from '../parts/marks.tsx';
import { isAway, standingOf } from '../peer-standing.ts';
import { href } from '../route.ts';
import { Canvas, type Size } from './canvas.tsx';
import { flowOf, layOut, type Placed, type Point } from './map-layout.ts';

const RADIUS = { home: 42, peer: 24, dot: 3.5 };
const BEND_PX = 13;
/** The picture is drawn at this width and scaled where there is less room, or only a row of sites. */
const LEAST_WIDTH_PX = 560;
/** More peers than this get a taller picture. */
const FEW_PEERS = 8;

/** A ring whose arcs follow each other clockwise from the top, each a share of the whole. */
function Gauge({ radius, arcs }: { radius: number; arcs: { colour: string; share: number }[] }): VNode {
  return (
    <g transform="rotate(-90)">
      <circle class="dial" r={radius} />
      {arcs.map(({ colour, share }, at) => (
        <circle
          key={colour}
          class={`arc ${colour}`}
          r={radius}
          pathLength={1}
          stroke-dasharray={`${share} 2`}
          stroke-dashoffset={-arcs.slice(0, at).reduce((sum, earlier) => sum + earlier.share, 0)}
        />
      ))}
    </g>
  );
}

interface FlowProps {
  peer: Point;
  tasks: number;
  direction: 'out' | 'in';
  /** Whether work goes the other way too. */
  isPaired: boolean;
  /** The largest flow in the picture. */
  mostTasks: number;
}

/** Drawn along the x axis and turned towards the peer. A pair bends apart. */
function Flow({ peer, tasks, direction, isPaired, mostTasks }: FlowProps): VNode | null {
  if (tasks === 0) return null;
  const degrees = (Math.atan2(peer.y, peer.x) * 180) / Math.PI;
  const [near, far] = [RADIUS.home + 9, Math.hypot(peer.x, peer.y) - RADIUS.peer - 8];
  const [from, to, side] = direction === 'out' ? [near, far, -1] : [far, near, 1];
  const middle = (near + far) / 2;
  const [endY, middleY] = isPaired ? [6 * side, BEND_PX * side] : [0, 0];
  const path = `M${from},${endY}Q${middle},${2 * middleY - endY} ${to + 7 * side},${endY}`;
  const label = compact(tasks);
  const pillPx = 12 + 7 * label.length;
  return (
    <g class={`flow ${direction === 'out' ? 'borrowed' : 'guest'}`} transform={`rotate(${degrees})`}>
      <path class="bed" d={path} stroke-width={3 + 6 * Math.sqrt(tasks / mostTasks)} />
      <path class="current" d={path} />
      <path class="head" d={`M${to},${endY}l${10 * side},-6v12z`} />
      <g transform={`translate(${middle},${middleY}) rotate(${-degrees})`}>
        <rect x={-pillPx / 2} y={-9} width={pillPx} height={18} rx={9} />
        <text y={4}>{label}</text>
      </g>
    </g>
  );
}

function Connection({ peer, x, y, mostTasks }: Placed & { mostTasks: number }): VNode {
  const { relay, ourTasks, itsGuests } = peer;
  if (flowOf(peer) === 0)
    return <path class={`tie ${isAway(peer) ? 'broken' : relay ? 'relayed' : ''}`} d={`M0,0L${x},${y}`} />;
  const both = { peer: { x, y }, isPaired: ourTasks > 0 && itsGuests > 0, mostTasks };
  return (
    <>
      <Flow {...both} tasks={ourTasks} direction="out" />
      <Flow {...both} tasks={itsGuests} direction="in" />
    </>
  );
}

function describe(peer: PeerInfo): string {
  const route = peer.relay ? ` through ${peer.relay}` : '';
  return `${peer.name}, ${standingOf(peer).label}${route}: ${counted(peer.ourTasks, 'task')} of ours there, ${whole(peer.itsGuests)} of its own here`;
}

function NamedPeer({ peer, x, y }: Placed): VNode {
  const { name, cpus, idleCpus, relay } = peer;
  const { tone, label } = standingOf(peer);
  const busyCpus = cpus && idleCpus !== null ? Math.max(0, cpus - idleCpus) : undefined;
  const note = [label !== 'connected' && label, relay && `via ${shortened(relay, 12)}`]
    .filter(Boolean)
    .join(', ');
  // On the side that no flow comes from.
  const nameY = y < -RADIUS.peer ? -RADIUS.peer - (note ? 24 : 10) : RADIUS.peer + 18;
  return (
    <a href={href(['peers', name])} class={`node ${tone}`} aria-label={describe(peer)}>
      <title>{describe(peer)}</title>
      <g transform={`translate(${x},${y})`}>
        <circle class="halo" r={RADIUS.peer + 6} />
        <Gauge radius={RADIUS.peer} arcs={[{ colour: 'used', share: (busyCpus ?? 0) / (cpus || 1) }]} />
        <text class="usage" y={4}>
          {busyCpus === undefined || !cpus
            ? '–'
            : cpus < 100
              ? `${busyCpus}/${cpus}`
              : `${Math.round((100 * busyCpus) / cpus)}%`}
        </text>
        <text class="name" y={nameY}>
          {shortened(name, 16)}
        </text>
        <text class="note" y={nameY + 14}>
          {note}
        </text>
      </g>
    </a>
  );
}

/** The table of peers is the keyboard's way to these. */
function Dot({ peer, x, y }: Placed): VNode {
  const colour =
    flowOf(peer) === 0 ? standingOf(peer).tone : peer.ourTasks >= peer.itsGuests ? 'borrowed' : 'guest';
  return (
    <a href={href(['peers', peer.name])} class={`dot ${colour}`} tabindex={-1}>
      <title>{describe(peer)}</title>
      <circle cx={x} cy={y} r={RADIUS.dot + Math.sign(flowOf(peer))} />
    </a>
  );
}

interface MapProps {
  site: SiteInfo;
  now: LoadSample;
  peers: PeerInfo[];
}

function Picture({ site, now, peers, room }: MapProps & { room: Size }): VNode {
  const width = peers.length <= 2 ? LEAST_WIDTH_PX : Math.max(LEAST_WIDTH_PX, room.width);
  const height = (room.height * width) / (room.width || width);
  const { named, dots } = layOut(peers, { width, height });
  const mostTasks = Math.max(...peers.flatMap(({ ourTasks, itsGuests }) => [ourTasks, itsGuests]));
  const arcs = [
    { colour: 'own', share: now.ownCpus / (now.cpus || 1) },
    { colour: 'guest', share: now.guestCpus / (now.cpus || 1) },
  ];
  return (
    <svg
      width={room.width}
      height={room.height}
      viewBox={`${-width / 2} ${-height / 2} ${width} ${height}`}
      aria-label="This site and its peers"
    >
      {named.map((placed) => (
        <Connection key={placed.peer.peerId} {...placed} mostTasks={mostTasks} />
      ))}
      {dots.map((placed) => (
        <Dot key={placed.peer.peerId} {...placed} />
      ))}
      {named.map((placed) => (
        <NamedPeer key={placed.peer.peerId} {...placed} />
      ))}
      <g class="node home">
        <Gauge radius={RADIUS.home} arcs={arcs} />
        <text class="name" y={0}>
          {shortened(site.name, 9)}
        </text>
        <text class="note" y={16}>
          {site.drain ? 'draining' : 'this site'}
        </text>
      </g>
    </svg>
  );
}

export function FederationMap(props: MapProps): VNode {
  const total = (field: 'ourTasks' | 'itsGuests'): string =>
    whole(props.peers.reduce((sum, peer) => sum + peer[field], 0));
  return (
    <>
      <Legend
        entries={[
          { colour: 'borrowed', label: 'Our tasks at peers', value: total('ourTasks') },
          { colour: 'guest', label: 'Guests here', value: total('itsGuests') },
          { colour: 'used', label: 'CPUs in use' },
        ]}
      />
      <Canvas kind={props.peers.length > FEW_PEERS ? 'map crowded' : 'map'}>
        {(room) => <Picture {...props} room={room} />}
      </Canvas>
    </>
  );
}
