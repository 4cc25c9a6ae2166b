import type { DecisionInfo } from '@intertie/api';
import type { VNode } from 'preact';
import { counted, duration, percent, size } from '../format.ts';
import { Meter } from '../parts/indicators.tsx';
import { Message } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';

type Candidate = DecisionInfo['candidates'][number];

const BASIS_WORDS: Record<string, string> = {
  'ran-there': 'earlier runs at that site',
  gossiped: 'what that site reports',
  'ran-elsewhere': 'earlier runs elsewhere',
  'same-user': "the user's other jobs",
  'time-limit': 'the time limit',
  default: 'no evidence yet',
};

export function basisWords(basis: string): string {
  return BASIS_WORDS[basis] ?? basis;
}

function survivalOf({ survival, terms }: Candidate): VNode {
  const factors = Object.entries(terms).map(([term, chance]) => `${term} ${chance.toFixed(4)}`);
  return <span title={factors.join(' × ')}>{percent(survival)}</span>;
}

const COLUMNS: Column<Candidate>[] = [
  { title: 'Site', kind: 'name', cell: ({ site }) => site },
  { title: 'Odds', cell: ({ drawChance }) => <Meter share={drawChance} tone="busy" /> },
  { title: 'Wait', kind: 'figure', cell: ({ waitMs }) => duration(waitMs) },
  { title: 'Staging', kind: 'figure', cell: ({ stagingMs }) => duration(stagingMs) },
  { title: 'Runtime', kind: 'figure', cell: ({ runtimeMs }) => duration(runtimeMs) },
  { title: 'Known from', kind: 'long', cell: ({ basis }) => basisWords(basis) },
  { title: 'Survival', kind: 'figure', cell: survivalOf },
  { title: 'Finish drawn', kind: 'figure', cell: ({ drawnMs }) => duration(drawnMs) },
];

const IN_TIME: Column<Candidate> = {
  title: 'In time',
  kind: 'figure',
  cell: ({ deadlineChance }) => (deadlineChance === undefined ? null : percent(deadlineChance)),
};

const TO_SEND: Column<Candidate> = {
  title: 'To send',
  kind: 'figure',
  cell: ({ transfer }) => {
    if (!transfer) return null;
    return transfer.bytes === 0 ? 'has the data' : `${size(transfer.bytes)} in ${duration(transfer.ms)}`;
  },
};

export function RuledOut({ ruledOut, unlisted }: Pick<DecisionInfo, 'ruledOut' | 'unlisted'>): VNode {
  return (
    <ul class="footnote ruled-out">
      {ruledOut.map(({ site, reason }) => (
        <li key={site}>
          <strong>{site}</strong> <Message text={reason} />
        </li>
      ))}
      {unlisted > 0 && <li>and {counted(unlisted, 'more site')}</li>}
    </ul>
  );
}

/** What was expected of each site, as the decision itself recorded it. The chosen one comes first. */
export function Decision({ candidates, ruledOut, unlisted }: DecisionInfo): VNode {
  const hasDeadline = candidates.some(({ deadlineChance }) => deadlineChance !== undefined);
  const hasFiles = candidates.some(({ transfer }) => transfer !== undefined);
  const columns = [...COLUMNS, ...(hasFiles ? [TO_SEND] : []), ...(hasDeadline ? [IN_TIME] : [])];
  return (
    <>
      {candidates.length > 0 && <Table columns={columns} rows={candidates} keyOf={({ site }) => site} />}
      <RuledOut ruledOut={ruledOut} unlisted={unlisted} />
    </>
  );
}
