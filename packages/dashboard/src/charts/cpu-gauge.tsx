import type { LoadSample, PeerInfo } from '@intertie/api';
import { sumBy } from 'es-toolkit';
import type { VNode } from 'preact';
import { percent } from '../format.ts';

/** From this many CPUs on, "12/16" would not fit in the ring. */
const PERCENT_FROM_CPUS = 100;

export interface CpuUse {
  cpus: number | null;
  /** The CPUs in use, each part with the class that colours it. Empty if the site has not said. */
  parts: { colour: string; cpus: number }[];
}

export function cpuUseOfPeer({ cpus, busyCpus }: PeerInfo): CpuUse {
  return { cpus, parts: busyCpus === null ? [] : [{ colour: 'used', cpus: busyCpus }] };
}

export function cpuUseOfHome({ cpus, ownCpus, guestCpus, otherCpus }: LoadSample): CpuUse {
  const parts = [
    { colour: 'own', cpus: ownCpus },
    { colour: 'guest', cpus: guestCpus },
    { colour: 'used', cpus: otherCpus },
  ];
  return { cpus, parts };
}

function sumOf(parts: CpuUse['parts']): number {
  return sumBy(parts, ({ cpus }) => cpus);
}

function labelOf({ cpus, parts }: CpuUse): string {
  if (!cpus || parts.length === 0) return '–';
  return cpus < PERCENT_FROM_CPUS ? `${sumOf(parts)}/${cpus}` : percent(sumOf(parts) / cpus);
}

/** A ring around the origin, whose arcs follow each other clockwise from the top. `labelY` is the text's baseline. */
export function CpuGauge({
  use,
  radius,
  labelY = 4,
}: {
  use: CpuUse;
  radius: number;
  labelY?: number;
}): VNode {
  const totalCpus = use.cpus || 1;
  return (
    <>
      <g transform="rotate(-90)">
        <circle class="dial" r={radius} />
        {use.parts.map(({ colour, cpus }, at) => (
          <circle
            key={colour}
            class={`arc ${colour}`}
            r={radius}
            pathLength={1}
            stroke-dasharray={`${cpus / totalCpus} 2`}
            stroke-dashoffset={-sumOf(use.parts.slice(0, at)) / totalCpus}
          />
        ))}
      </g>
      <text class="usage" y={labelY}>
        {labelOf(use)}
      </text>
    </>
  );
}
