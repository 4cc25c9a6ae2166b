import { NONE, percent, whole } from './format.ts';
import { html, type Markup } from './markup.ts';
import type { RunReport } from './run-report.ts';

const WIDTH = 760;
const BARS = { left: 150, right: 90, height: 16, gap: 10 };
const CURVES = { left: 50, right: 20, top: 12, bottom: 28, height: 300 };
const TIME_TICKS: [number, string][] = [
  [10, '10 s'],
  [60, '1 min'],
  [600, '10 min'],
  [3_600, '1 h'],
  [21_600, '6 h'],
  [86_400, '1 d'],
  [604_800, '7 d'],
];

export interface BarGroup {
  label: string;
  /** Each series is a CSS class, and its name in the legend. */
  bars: { series: string; seconds: number | null }[];
}

function figure(caption: string, height: number, drawing: Markup, legend: string[]): Markup {
  const keys = legend.map((series) => html`<span class="${series}"><i></i>${series}</span>`);
  return html`<figure><figcaption>${caption}</figcaption><div class="legend">${keys}</div>
<svg viewBox="0 0 ${WIDTH} ${height}" role="img" aria-label="${caption}">${drawing}</svg></figure>`;
}

export function barPlot(caption: string, groups: readonly BarGroup[], legend: string[] = []): Markup {
  const longest = Math.max(1, ...groups.flatMap(({ bars }) => bars.map(({ seconds }) => seconds ?? 0)));
  let y = 0;
  const drawn = groups.map(({ label, bars }) => {
    const top = y;
    y += bars.length * BARS.height + BARS.gap;
    const rows = bars.map(({ series, seconds }, at) => {
      const barY = top + at * BARS.height;
      if (seconds === null) return html`<text x="${BARS.left + 6}" y="${barY + 12}">${NONE}</text>`;
      const width = ((WIDTH - BARS.left - BARS.right) * seconds) / longest;
      return html`<rect class="${series}" x="${BARS.left}" y="${barY + 1}" width="${Math.max(1, width)}" height="${BARS.height - 2}"/>
<text x="${BARS.left + width + 6}" y="${barY + 12}">${whole(seconds)} s</text>`;
    });
    const shortened = label.length > 22 ? `${label.slice(0, 10)}…${label.slice(-11)}` : label;
    return html`<text x="${BARS.left - 8}" y="${top + (bars.length * BARS.height) / 2 + 4}" text-anchor="end">${shortened}</text>${rows}`;
  });
  return figure(caption, y, html`${drawn}`, legend);
}

export function waitCurvePlot(reports: readonly RunReport[]): Markup {
  const { left, right, top, bottom, height } = CURVES;
  const points = reports.flatMap(({ waitCurve }) => waitCurve);
  if (points.length === 0) return html``;
  const [first, last] = [Math.min, Math.max].map((end) =>
    Math.log(end(...points.map(({ seconds }) => seconds))),
  ) as [number, number];
  const tenths = Math.max(1, Math.ceil(10 * Math.max(...points.map(({ shareLonger }) => shareLonger))));
  const x = (seconds: number): number =>
    left + ((WIDTH - left - right) * (Math.log(seconds) - first)) / (last - first);
  const y = (share: number): number => top + (height - top - bottom) * (1 - (10 * share) / tenths);

  const grid = Array.from({ length: tenths + 1 }, (_, tenth) => tenth / 10).map(
    (share) => html`<line x1="${left}" x2="${WIDTH - right}" y1="${y(share)}" y2="${y(share)}"/>
<text x="${left - 6}" y="${y(share) + 4}" text-anchor="end">${percent(share)}</text>`,
  );
  const ticks = TIME_TICKS.map(
    ([seconds, label]) =>
      html`<text x="${x(seconds)}" y="${height - 8}" text-anchor="middle">${label}</text>`,
  );
  const curves = reports.map(({ policy, waitCurve }) => {
    const path = waitCurve.map(({ seconds, shareLonger }) => html`${x(seconds)},${y(shareLonger)} `);
    return html`<polyline class="${policy}" points="${path}"><title>${policy}</title></polyline>`;
  });
  const legend = reports.map(({ policy }) => policy);
  const caption = 'The share of jobs that wait longer than a given time';
  return figure(caption, height, html`${grid}${ticks}${curves}`, legend);
}
