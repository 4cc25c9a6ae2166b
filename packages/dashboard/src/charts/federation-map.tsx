import type { VNode } from 'preact';
import { compact } from '../format.ts';
import { describePeer, isAway, noteOn, statusOf } from '../peer-status.ts';
import { href } from '../route.ts';
import type { Size } from '../size.ts';
import { Canvas } from './canvas.tsx';
import { CpuGauge, cpuUseOfHome, cpuUseOfPeer } from './cpu-gauge.tsx';
import type { FederationProps } from './federation-props.ts';
import { flowOf, LINE_PX, layOut, linesOf, type Placed } from './map-layout.ts';

const RADIUS = { home: 42, peer: 24, dot: 3.5 };
const BEND_PX = 13;
/** A single row of sites is drawn at this width, and enlarged to fill the room. */
export const MIN_MAP_WIDTH_PX = 560;
/** More peers than this, or a name of more lines, get a taller picture. */
const UNCROWDED = { peers: 8, lines: 2 };
/** A longer name does not fit in this site's ring. The top bar shows the name. */
const HOME_NAME_CHARS = 9;

interface FlowProps extends Placed {
  direction: 'out' | 'in';
  /** The largest flow in the picture. */
  maxTasks: number;
}

/** An arrow of tasks, drawn along the x axis and rotated towards the peer. Two opposite arrows bend apart. */
function Flow({ peer: { ourTasks, itsGuests }, x, y, direction, maxTasks }: FlowProps): VNode | null {
  const tasks = direction === 'out' ? ourTasks : itsGuests;
  if (tasks === 0) return null;
  const degrees = (Math.atan2(y, x) * 180) / Math.PI;
  const [near, far] = [RADIUS.home + 9, Math.hypot(x, y) - RADIUS.peer - 8];
  const [from, to, side] = direction === 'out' ? [near, far, -1] : [far, near, 1];
  const middle = (near + far) / 2;
  const [endY, middleY] = ourTasks > 0 && itsGuests > 0 ? [6 * side, BEND_PX * side] : [0, 0];
  const path = `M${from},${endY}Q${middle},${2 * middleY - endY} ${to + 7 * side},${endY}`;
  const label = compact(tasks);
  const labelWidthPx = 12 + 7 * label.length;
  return (
    <g class={`flow ${direction === 'out' ? 'borrowed' : 'guest'}`} transform={`rotate(${degrees})`}>
      <path class="shaft" d={path} stroke-width={3 + 6 * Math.sqrt(tasks / maxTasks)} />
      <path class="moving-dots" d={path} />
      <path class="head" d={`M${to},${endY}l${10 * side},-6v12z`} />
      <g transform={`translate(${middle},${middleY}) rotate(${-degrees})`}>
        <rect x={-labelWidthPx / 2} y={-9} width={labelWidthPx} height={18} rx={9} />
        <text y={4}>{label}</text>
      </g>
    </g>
  );
}

function Connection(props: Placed & { maxTasks: number }): VNode {
  const { peer, x, y } = props;
  const kind = isAway(peer) ? 'broken' : peer.relay ? 'relayed' : '';
  if (flowOf(peer) === 0) return <path class={`connection ${kind}`} d={`M0,0L${x},${y}`} />;
  return (
    <>
      <Flow {...props} direction="out" />
      <Flow {...props} direction="in" />
    </>
  );
}

function NamedPeer({ peer, x, y }: Placed): VNode {
  const lines = [
    ...linesOf(peer.name).map((text) => ({ text, kind: 'name' })),
    ...linesOf(noteOn(peer)).map((text) => ({ text, kind: 'note' })),
  ];
  const summary = describePeer(peer);
  // The label goes on the side that no flow comes from.
  const firstY = y < -RADIUS.peer ? -RADIUS.peer - 10 - LINE_PX * (lines.length - 1) : RADIUS.peer + 18;
  return (
    <a href={href(['peers', peer.name])} class={`node ${statusOf(peer).tone}`} aria-label={summary}>
      <title>{summary}</title>
      <g transform={`translate(${x},${y})`}>
        <circle class="halo" r={RADIUS.peer + 6} />
        <CpuGauge use={cpuUseOfPeer(peer)} radius={RADIUS.peer} />
        {lines.map(({ text, kind }, at) => (
          <text key={at} class={kind} y={firstY + LINE_PX * at}>
            {text}
          </text>
        ))}
      </g>
    </a>
  );
}

/** A dot takes no focus. Keyboard users reach these peers through the table. */
function Dot({ peer, x, y }: Placed): VNode {
  const colour =
    flowOf(peer) === 0 ? statusOf(peer).tone : peer.ourTasks >= peer.itsGuests ? 'borrowed' : 'guest';
  return (
    <a href={href(['peers', peer.name])} class={`dot ${colour}`} tabindex={-1}>
      <title>{describePeer(peer)}</title>
      <circle cx={x} cy={y} r={RADIUS.dot + Math.sign(flowOf(peer))} />
    </a>
  );
}

function MapDrawing({ site, now, peers, room }: FederationProps & { room: Size }): VNode {
  const width = peers.length <= 2 ? MIN_MAP_WIDTH_PX : room.width;
  const height = (room.height * width) / (room.width || width);
  const { named, dots } = layOut(peers, { width, height });
  const maxTasks = Math.max(...peers.flatMap(({ ourTasks, itsGuests }) => [ourTasks, itsGuests]));
  return (
    <svg
      width={room.width}
      height={room.height}
      viewBox={`${-width / 2} ${-height / 2} ${width} ${height}`}
      aria-label="This site and its peers"
    >
      {named.map((placed) => (
        <Connection key={placed.peer.peerId} {...placed} maxTasks={maxTasks} />
      ))}
      {dots.map((placed) => (
        <Dot key={placed.peer.peerId} {...placed} />
      ))}
      {named.map((placed) => (
        <NamedPeer key={placed.peer.peerId} {...placed} />
      ))}
      <g class="node home">
        <CpuGauge use={cpuUseOfHome(now)} radius={RADIUS.home} labelY={16} />
        <text class="name" y={-2}>
          {site.name.length > HOME_NAME_CHARS ? 'This site' : site.name}
        </text>
      </g>
    </svg>
  );
}

export function FederationMap(props: FederationProps): VNode {
  const { peers } = props;
  const isCrowded =
    peers.length > UNCROWDED.peers || peers.some(({ name }) => linesOf(name).length > UNCROWDED.lines);
  return (
    <Canvas kind={isCrowded ? 'map crowded' : 'map'}>
      {(room) => <MapDrawing {...props} room={room} />}
    </Canvas>
  );
}
