import type { PredictionInfo } from '@intertie/api';
import type { VNode } from 'preact';
import { counted, duration, percent } from '../format.ts';
import { Legend } from '../parts/indicators.tsx';
import { Empty } from '../parts/states.tsx';
import type { Size } from '../size.ts';
import { accuracyOf, isGuess } from './accuracy.ts';
import { Canvas } from './canvas.tsx';

const MARGIN = { left: 68, right: 22, top: 8, bottom: 36 };
const [S, MIN, H] = [1000, 60_000, 3_600_000];
const TICKS_MS = [1, 10, 100, S, 10 * S, MIN, 10 * MIN, H, 6 * H, 48 * H, 720 * H];

const PX_PER_TICK = 44;

const LEGEND = [
  { colour: 'own', label: 'From earlier runs' },
  { colour: 'guest', label: 'First guess' },
  { colour: 'band', label: 'Within a factor of 2' },
];

function Plot({ predictions, width, height }: { predictions: PredictionInfo[] } & Size): VNode {
  const times = predictions.flatMap((each) => [each.predictedMs, each.actualMs]).map((ms) => Math.max(1, ms));
  const lowMs = TICKS_MS.findLast((ms) => ms < Math.min(...times) / 1.2) ?? 1;
  const highMs = TICKS_MS.find((ms) => ms > 1.2 * Math.max(...times)) ?? Math.max(...times);
  const share = (ms: number): number => Math.log(Math.max(1, ms) / lowMs) / Math.log(highMs / lowMs);
  const [right, bottomY] = [width - MARGIN.right, height - MARGIN.bottom];
  const x = (ms: number): number => MARGIN.left + (right - MARGIN.left) * share(ms);
  const y = (ms: number): number => bottomY - (bottomY - MARGIN.top) * share(ms);
  const at = (predictedMs: number, actualMs: number): string => `${x(predictedMs)},${y(actualMs)}`;
  const band = [
    ...[at(lowMs, 2 * lowMs), at(lowMs, lowMs), at(2 * lowMs, lowMs)],
    ...[at(highMs, highMs / 2), at(highMs, highMs), at(highMs / 2, highMs)],
  ];
  const allTicksMs = TICKS_MS.filter((ms) => ms >= lowMs && ms <= highMs);
  const stride = Math.ceil((allTicksMs.length * PX_PER_TICK) / Math.max(1, right - MARGIN.left));
  const ticksMs = allTicksMs.filter((_, tick) => tick % stride === 0);
  const summary = `Of ${counted(predictions.length, 'task')}, ${percent(accuracyOf(predictions).withinTwice)} ran within a factor of 2 of the prediction`;
  return (
    <svg width={width} height={height} role="img" aria-label={summary}>
      {ticksMs.map((ms) => (
        <g key={ms}>
          <path class="grid" d={`M${MARGIN.left},${y(ms)}H${right}M${x(ms)},${MARGIN.top}V${bottomY}`} />
          <text x={MARGIN.left - 8} y={y(ms) + 4} text-anchor="end">
            {duration(ms)}
          </text>
          <text x={x(ms)} y={bottomY + 16} text-anchor="middle">
            {duration(ms)}
          </text>
        </g>
      ))}
      <text x={(MARGIN.left + right) / 2} y={height - 3} text-anchor="middle">
        Predicted
      </text>
      <text transform={`translate(11,${(MARGIN.top + bottomY) / 2}) rotate(-90)`} text-anchor="middle">
        Actual
      </text>
      <polygon class="area band" points={band.join(' ')} />
      <polyline class="limit" points={`${at(lowMs, lowMs)} ${at(highMs, highMs)}`} />
      {predictions.map((each) => (
        <circle
          key={`${each.job}/${each.index}`}
          class={`point ${isGuess(each) ? 'guest' : 'own'}`}
          cx={x(each.predictedMs)}
          cy={y(each.actualMs)}
          r={3}
        >
          <title>{`Task ${each.index} of job ${each.job}, at ${each.site}: predicted ${duration(each.predictedMs)}, took ${duration(each.actualMs)}`}</title>
        </circle>
      ))}
    </svg>
  );
}

/** One point for each task, on logarithmic axes. A perfect prediction lies on the diagonal. */
export function PredictionChart({ predictions }: { predictions: PredictionInfo[] }): VNode {
  if (predictions.length === 0)
    return <Empty title="Nothing to compare yet">Tasks appear here as they succeed.</Empty>;
  return (
    <>
      <Legend entries={LEGEND} />
      <Canvas kind="scatter">{(size) => <Plot predictions={predictions} {...size} />}</Canvas>
    </>
  );
}
