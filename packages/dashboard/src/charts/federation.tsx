import { sumBy } from 'es-toolkit';
import type { VNode } from 'preact';
import { Legend } from '../parts/indicators.tsx';
import { useSize } from '../size.ts';
import { FederationList } from './federation-list.tsx';
import { FederationMap, MIN_MAP_WIDTH_PX } from './federation-map.tsx';
import type { FederationProps } from './federation-props.ts';

/** Where work flows now: as a map, or as a list where a map would not fit. */
export function Federation(props: FederationProps): VNode {
  const [box, room] = useSize();
  const total = (field: 'ourTasks' | 'itsGuests'): number => sumBy(props.peers, (peer) => peer[field]);
  return (
    <div ref={box} class="federation">
      <Legend
        entries={[
          { colour: 'borrowed', label: 'Our tasks at peers', value: total('ourTasks') },
          { colour: 'guest', label: 'Guests here', value: total('itsGuests') },
          { colour: 'used', label: 'CPUs in use' },
        ]}
      />
      {room && (room.width < MIN_MAP_WIDTH_PX ? <FederationList {...props} /> : <FederationMap {...props} />)}
    </div>
  );
}
