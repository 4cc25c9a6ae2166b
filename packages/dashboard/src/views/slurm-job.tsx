import type { SlurmExplanation } from '@intertie/api';
import type { VNode } from 'preact';
import { counted, duration, shortened, size, whole } from '../format.ts';
import { gateway } from '../gateway.ts';
import { Card, Facts, Heading } from '../parts/layout.tsx';
import { Loaded, Message } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { usePolling } from '../polling.ts';
import { href, route } from '../route.ts';
import { TravelBadge } from './slurm-jobs.tsx';

type Part = SlurmExplanation['parts'][number];

const LISTED_COPIES = 50;
const TITLE_CHARS = 60;
/** An array may have thousands of copies, and each answer has them all. */
const EVERY_MS = 10_000;

const COPY_COLUMNS: Column<Part['copies'][number]>[] = [
  {
    title: 'Copy',
    kind: 'name',
    cell: ({ job, task }) => `Copy ${job}${task === undefined ? '' : ` of task ${task}`}`,
  },
  {
    title: 'Sent to',
    kind: 'name',
    cell: ({ site, alsoSentTo = [] }) => site && [site, ...alsoSentTo].join(', '),
  },
  { title: 'Fate', kind: 'long', cell: ({ fate, reason }) => (reason ? `${fate}: ${reason.text}` : fate) },
  {
    title: 'Given',
    kind: 'long',
    cell: ({ sent }) =>
      sent.map(({ path, files, bytes }) => (
        <div key={path}>
          {path} <span class="faint">{`${counted(files, 'file')}, ${size(bytes)}`}</span>
        </div>
      )),
  },
];

function titleOf({ tasks }: Part): string {
  const ranges = tasks?.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(', ');
  if (!ranges) return 'The job';
  return shortened(`${/\D/.test(ranges) ? 'Tasks' : 'Task'} ${ranges}`, TITLE_CHARS);
}

function PartCard({ part, owner }: { part: Part; owner?: string }): VNode {
  const { state, reason, savedMs, isLowerBound, copies } = part;
  return (
    <Card title={titleOf(part)} aside={<TravelBadge state={state} />}>
      <Facts
        facts={{
          User: owner,
          'Waiting saved': savedMs !== undefined && `${isLowerBound ? 'at least ' : ''}${duration(savedMs)}`,
        }}
      />
      {reason && (
        <p>
          {reason.text} {reason.cure && <Message text={reason.cure} />}
        </p>
      )}
      {copies.length > 0 && (
        <Table columns={COPY_COLUMNS} rows={copies.slice(0, LISTED_COPIES)} keyOf={({ job }) => job} />
      )}
      {copies.length > LISTED_COPIES && (
        <p class="faint">
          <code>intertie explain --slurm ID --json</code> lists all {whole(copies.length)} copies.
        </p>
      )}
    </Card>
  );
}

export function SlurmJobView({ id }: { id: string }): VNode {
  const user = route.value.query.get('user') ?? undefined;
  const job = usePolling(() => gateway.slurmJob(id, user), [id, user], { everyMs: EVERY_MS });
  return (
    <Loaded polled={job}>
      {({ name, owner, parts }) => (
        <>
          <Heading
            title={`Slurm job ${id}: ${name}`}
            breadcrumbs={[{ label: 'Slurm jobs', href: href(['slurm']) }]}
          />
          {parts.map((part) => (
            <PartCard key={titleOf(part)} part={part} owner={owner} />
          ))}
        </>
      )}
    </Loaded>
  );
}
