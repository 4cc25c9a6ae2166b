import type { LoadInfo, LoadSample } from '@intertie/api';
import { clamp, sumBy } from 'es-toolkit';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { clock, compact, whole } from '../format.ts';
import { Legend } from '../parts/indicators.tsx';
import type { Size } from '../size.ts';
import { Canvas } from './canvas.tsx';

const MARGIN = { left: 36, right: 2, top: 8, bottom: 20 };
const PX_PER_TIME_LABEL = 150;
const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageDown: -20,
  PageUp: 20,
  Home: Number.NEGATIVE_INFINITY,
  End: Number.POSITIVE_INFINITY,
};

export interface Layer {
  field: Exclude<keyof LoadSample, 'at'>;
  label: string;
  colour: string;
}

interface ChartProps {
  label: string;
  load: LoadInfo;
  /** The layers are stacked, with the first at the bottom. */
  layers: Layer[];
  /** The limit is drawn as a dashed line. */
  limit?: Layer;
}

/** The top of the axis: a round number of at least `value`, which is even so that the middle line is whole too. */
function roundAbove(value: number): number {
  if (value <= 10) return Math.max(2, 2 * Math.ceil(value / 2));
  const power = 10 ** Math.floor(Math.log10(value));
  return ([1, 1.2, 1.6, 2, 2.4, 3, 4, 5, 6, 8].find((step) => step * power >= value) ?? 10) * power;
}

function sumOf(sample: LoadSample, layers: Layer[]): number {
  return sumBy(layers, ({ field }) => sample[field]);
}

/** The legend gives the values now, or at the moment that the pointer or the arrow keys have picked. */
export function TimeChart({ label, load, layers, limit }: ChartProps): VNode {
  const samples = [...load.samples, load.now];
  const [pickedAt, setPickedAt] = useState<string>();
  const picked = samples.find(({ at }) => at === pickedAt);
  const shown = picked ?? load.now;
  const [position, last] = [samples.indexOf(shown), samples.length - 1];
  const series = limit ? [...layers, limit] : layers;
  const entries = series.map((layer) => ({ ...layer, value: shown[layer.field] }));
  const firstMs = Date.parse((samples[0] ?? load.now).at);
  const spanMs = Math.max(1, Date.parse(load.now.at) - firstMs);
  const top = roundAbove(
    Math.max(...samples.map((each) => Math.max(sumOf(each, layers), limit ? each[limit.field] : 0))),
  );

  function pick(wanted: number): void {
    setPickedAt(samples[clamp(wanted, 0, last)]?.at);
  }

  function step(event: KeyboardEvent): void {
    const by = KEY_STEPS[event.key];
    if (by === undefined) return;
    event.preventDefault();
    pick(position + by);
  }

  function draw({ width, height }: Size): VNode {
    const [plotWidth, floor] = [width - MARGIN.left - MARGIN.right, height - MARGIN.bottom];
    const x = ({ at }: LoadSample): number => MARGIN.left + (plotWidth * (Date.parse(at) - firstMs)) / spanMs;
    const y = (value: number): number => floor - ((floor - MARGIN.top) * value) / top;
    const edge = (stack: Layer[]): string[] =>
      samples.map((sample) => `${x(sample).toFixed(1)},${y(sumOf(sample, stack)).toFixed(1)}`);
    const labelIntervals = Math.max(1, Math.floor(plotWidth / PX_PER_TIME_LABEL));
    return (
      <div
        role="slider"
        tabIndex={0}
        aria-label={label}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={position}
        aria-valuetext={`${clock(shown.at)}: ${entries.map((each) => `${each.label} ${whole(each.value)}`).join(', ')}`}
        onKeyDown={step}
        onPointerMove={({ offsetX }) => pick(samples.findLastIndex((sample) => x(sample) <= offsetX))}
        onPointerLeave={() => setPickedAt(undefined)}
        onBlur={() => setPickedAt(undefined)}
      >
        <svg width={width} height={height} aria-hidden="true">
          {[0, top / 2, top].map((value) => (
            <g key={value}>
              <path class="grid" d={`M${MARGIN.left},${y(value)}h${plotWidth}`} />
              <text x={MARGIN.left - 8} y={y(value) + 4} text-anchor="end">
                {compact(value)}
              </text>
            </g>
          ))}
          {Array.from({ length: labelIntervals + 1 }, (_, at) => (
            <text
              key={at}
              x={MARGIN.left + (plotWidth * at) / labelIntervals}
              y={height - 3}
              text-anchor={at === 0 ? 'start' : at === labelIntervals ? 'end' : 'middle'}
            >
              {clock(firstMs + (spanMs * at) / labelIntervals)}
            </text>
          ))}
          {layers
            .map(({ field, colour }, at) => {
              const [lower, upper] = [edge(layers.slice(0, at)), edge(layers.slice(0, at + 1))];
              return (
                <g key={field} class={colour}>
                  <polygon class="area" points={[...upper, ...lower.reverse()].join(' ')} />
                  <polyline class="edge" points={upper.join(' ')} />
                </g>
              );
            })
            .reverse()}
          {limit && <polyline class="limit" points={edge([limit]).join(' ')} />}
          {picked && <path class="cursor" d={`M${x(picked)},${MARGIN.top}V${floor}`} />}
        </svg>
      </div>
    );
  }

  return (
    <>
      <div class="readout">
        <Legend entries={entries} />
        <span class="faint">{picked && clock(picked.at)}</span>
      </div>
      <Canvas kind="time-chart">{draw}</Canvas>
    </>
  );
}
