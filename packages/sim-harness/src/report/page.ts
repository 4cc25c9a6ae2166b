import { formatDuration } from '@intertie/common';
import { POLICIES } from '../policies/names.ts';
import { percent, whole } from './format.ts';
import { html, Markup } from './markup.ts';
import { type BarGroup, barPlot, waitCurvePlot } from './plots.ts';
import type { Group, RunReport } from './run-report.ts';
import type { Comparison } from './studies.ts';
import { costTable, participationTable, siteTable, type Table, waitTable, widthTable } from './tables.ts';

const PLOTTED_SITES = 20;
const COMPARED_SERIES = ['alone', 'intertie'];

// The series' colours are Okabe and Ito's, which stay apart for colour-blind readers.
const STYLE = new Markup(`
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d5dae1 }
.lead { font-size: 1.15rem }
.scroll { overflow: auto; max-height: 36rem; margin: 1.5rem 0 }
table { border-collapse: collapse; width: 100%; font-size: .875rem; font-variant-numeric: tabular-nums }
caption, figcaption { text-align: left; font-weight: 600; font-size: 1rem }
th, td { padding: .25rem .5rem; text-align: right; border-bottom: 1px solid #e6e9ee; white-space: nowrap }
th:first-child, td:first-child { text-align: left }
figure { margin: 1.5rem 0 }
svg { width: 100%; font-size: 12px } text { fill: #1c2430 } line { stroke: #e6e9ee }
rect { fill: var(--series) } polyline { fill: none; stroke: var(--series); stroke-width: 1.5 } polyline.intertie { stroke-width: 3.5 }
.legend { font-size: .875rem; margin: .25rem 0 } .legend span { margin-right: 1rem; display: inline-block }
.legend i { display: inline-block; width: .8em; height: .8em; margin-right: .3em; background: var(--series) }
.alone, .isolated { --series: #8a929e } .random { --series: #cdbf1f } .least-loaded { --series: #e69f00 } .central { --series: #d55e00 }
.hierarchical { --series: #cc79a7 } .race { --series: #56b4e9 } .central-late { --series: #009e73 } .intertie { --series: #0072b2 }
dt { font-weight: 600 } dd { margin: 0 0 .4rem }
`);

function table({ title, header, rows }: Table): Markup {
  const body = rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>\n`);
  return html`<div class="scroll" tabindex="0"><table><caption>${title}</caption>
<thead><tr>${header.map((cell) => html`<th scope="col">${cell}</th>`)}</tr></thead><tbody>${body}</tbody></table></div>`;
}

function barPair(label: string, { waitSeconds, alone }: Group): BarGroup {
  const bars = [
    { series: 'alone', seconds: alone.waitSeconds.mean },
    { series: 'intertie', seconds: waitSeconds.mean },
  ];
  return { label, bars };
}

function waitsLongerThanAlone({ waitSeconds: { mean }, alone }: Group): boolean {
  return mean !== null && alone.waitSeconds.mean !== null && mean > alone.waitSeconds.mean;
}

function summary({ waitSeconds, alone, forwarded, jobs, failed, sites }: RunReport): string {
  const failures =
    failed + alone.failed > 0
      ? ` Failed jobs are left out: ${whole(failed)} with Intertie, and ${whole(alone.failed)} alone.`
      : '';
  if (waitSeconds.mean === null || alone.waitSeconds.mean === null)
    return `There are no waits to compare.${failures}`;
  const [shared, apart] = [waitSeconds.mean, alone.waitSeconds.mean].map((mean) =>
    formatDuration(1000 * mean),
  );
  const worseOff = sites.filter(waitsLongerThanAlone).length;
  const losers =
    worseOff === 0
      ? "No site's users wait longer on average"
      : `At ${worseOff} of the ${sites.length} sites, users wait longer on average`;
  return `With Intertie the mean wait is ${shared}, against ${apart} with every site alone. ${percent(forwarded / jobs)} of the jobs run at another site. ${losers}.${failures}`;
}

function gainsAndCosts(ours: RunReport, { participation }: Comparison): Markup {
  const busiest = ours.sites.filter(({ jobs }) => jobs > 0).sort((a, b) => b.jobs - a.jobs);
  const which = busiest.length > PLOTTED_SITES ? `, for the ${PLOTTED_SITES} with the most jobs` : '';
  const shares = participation.flatMap(({ share, takingPart, notTakingPart }) =>
    [
      { label: `${percent(share)} take part: they`, group: takingPart },
      { label: 'the others', group: notTakingPart },
    ].flatMap(({ label, group }) => (group.jobs > 0 ? [barPair(label, group)] : [])),
  );
  const sites = busiest.slice(0, PLOTTED_SITES).map((site) => barPair(site.name, site));
  const widths = ours.widths.map((width) =>
    barPair(`${width.cpus} CPU${width.cpus === '1' ? '' : 's'}`, width),
  );
  return html`<h2>Who gains, and who pays</h2>
${barPlot(`Mean wait by site${which}`, sites, COMPARED_SERIES)}
${table(siteTable(ours))}
${barPlot('Mean wait by width', widths, COMPARED_SERIES)}
${table(widthTable(ours))}
<h2>If not everyone takes part</h2>
<p>Only jobs submitted through a gateway can move. The others stay in their own queue, where guests now run too.</p>
${barPlot('Mean wait of those who take part, and of the others', shares, COMPARED_SERIES)}
${table(participationTable(participation))}`;
}

/** The page is a single file, with no script and nothing to load. */
export function reportPage(comparison: Comparison): string {
  const { scenario, seed, notes, policies } = comparison;
  const ours = policies.find(({ policy }) => policy === 'intertie');
  const means = policies.map(({ policy, waitSeconds }) => ({
    label: policy,
    bars: [{ series: policy, seconds: waitSeconds.mean }],
  }));
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><title>${scenario}: an Intertie simulation</title><style>${STYLE}</style></head><body>
<h1>${scenario}</h1>
<p>A replay of ${whole(policies[0]?.jobs ?? 0)} jobs at ${whole(policies[0]?.sites.length ?? 0)} sites, with seed ${seed}.</p>
${ours && html`<p class="lead">${summary(ours)}</p>`}
<h2>The ways to share</h2>
${barPlot('Mean wait by policy', means)}
${waitCurvePlot(policies)}
${table(waitTable(policies))}
${table(costTable(policies))}
${ours && gainsAndCosts(ours, comparison)}
<h2>What was simulated</h2>
<dl>${policies.map(({ policy }) => html`<dt>${policy}</dt><dd>${POLICIES[policy]}</dd>`)}</dl>
<p>Every site's batch system is modelled as first come, first served with EASY backfilling. The rivals are idealised:
only Intertie pays for its messages and for the start of a guest. Times are over the jobs that succeeded.</p>
<ul>${notes.map((note) => html`<li>${note}</li>`)}</ul>
</body></html>
`.text;
}
