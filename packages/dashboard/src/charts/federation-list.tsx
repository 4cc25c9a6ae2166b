import type { PeerInfo } from '@intertie/api';
import type { VNode } from 'preact';
import { counted, whole } from '../format.ts';
import { describePeer, noteOn, statusOf } from '../peer-status.ts';
import { href } from '../route.ts';
import { CpuGauge, type CpuUse, cpuUseOfHome, cpuUseOfPeer } from './cpu-gauge.tsx';
import type { FederationProps } from './federation-props.ts';
import { mostImportant } from './map-layout.ts';

const MAX_LISTED = 6;

function Ring({ use }: { use: CpuUse }): VNode {
  return (
    <svg width={52} height={52} viewBox="-26 -26 52 52" aria-hidden="true">
      <CpuGauge use={use} radius={22} />
    </svg>
  );
}

function PeerRow({ peer }: { peer: PeerInfo }): VNode {
  const { name, ourTasks, itsGuests } = peer;
  return (
    <li>
      <a href={href(['peers', name])} class={`node ${statusOf(peer).tone}`} aria-label={describePeer(peer)}>
        <Ring use={cpuUseOfPeer(peer)} />
        <p>
          <strong>{name}</strong>
          {ourTasks > 0 && <span class="tasks borrowed">{whole(ourTasks)} of ours there</span>}
          {itsGuests > 0 && <span class="tasks guest">{counted(itsGuests, 'guest')} here</span>}
          <span class="note">{noteOn(peer) || (ourTasks + itsGuests === 0 && 'connected')}</span>
        </p>
      </a>
    </li>
  );
}

/** This site with its peers below it, for a screen that is too narrow for the map. */
export function FederationList({ site, now, peers }: FederationProps): VNode {
  const listed = mostImportant(peers, MAX_LISTED);
  return (
    <div class="federation-list">
      <div class="node">
        <Ring use={cpuUseOfHome(now)} />
        <p>
          <strong>{site.name}</strong>
          <span class="note">this site{site.drain && ', draining'}</span>
        </p>
      </div>
      <ul>
        {listed.map((peer) => (
          <PeerRow key={peer.peerId} peer={peer} />
        ))}
      </ul>
      {peers.length > listed.length && (
        <a href={href(['peers'])}>and {counted(peers.length - listed.length, 'more peer')}</a>
      )}
    </div>
  );
}
