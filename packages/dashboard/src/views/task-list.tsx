import type { JobInfo, Page, TaskInfo, TaskSearch } from '@intertie/api';
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { duration, whole } from '../format.ts';
import { gateway } from '../gateway.ts';
import { Choice, GoTo, Pager } from '../parts/controls.tsx';
import { StateBadge } from '../parts/indicators.tsx';
import { Card } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { usePolling } from '../polling.ts';
import { chosen, href, pageStart } from '../route.ts';

const PAGE_TASKS = 50;

function columnsFor(id: string, tasks: TaskInfo[]): Column<TaskInfo>[] {
  // Under --table, the first cell is the one that best tells the rows apart.
  const [column] = Object.keys(tasks[0]?.row ?? {});
  const rowName: Column<TaskInfo>[] = column
    ? [{ title: column, kind: 'long', cell: ({ row }) => row?.[column] }]
    : [];
  return [
    {
      title: 'Task',
      cell: ({ index }) => (
        <a href={href(['jobs', id, 'tasks', index])} class="row-link task" aria-label={`Task ${index}`}>
          {index}
        </a>
      ),
    },
    ...rowName,
    { title: 'State', kind: 'state', cell: ({ state }) => <StateBadge state={state} /> },
    { title: 'Site', kind: 'name', cell: ({ site }) => site },
    {
      title: 'Cause',
      kind: 'long',
      cell: ({ cause, detail }) => cause && (detail ? `${cause}: ${detail}` : cause),
    },
    { title: 'Exit code', kind: 'figure', cell: ({ exitCode }) => exitCode },
    { title: 'Attempts', kind: 'figure', cell: ({ attempts }) => attempts },
    {
      title: 'Runtime',
      kind: 'figure',
      cell: ({ runtimeMs }) => (runtimeMs === null ? null : duration(runtimeMs)),
    },
  ];
}

/** The gateway searches a limited range for each request. This repeats until it has a full page, or all `matches`. */
async function search(
  id: string,
  first: TaskSearch,
  matches: number,
  signal: AbortSignal,
): Promise<Page<TaskInfo>> {
  const items: TaskInfo[] = [];
  let next: number | null = first.from;
  while (next !== null && items.length < Math.min(first.limit, matches) && !signal.aborted) {
    const limit = first.limit - items.length;
    const page: Page<TaskInfo> = await gateway.searchTasks(id, { ...first, from: next, limit });
    items.push(...page.items);
    next = page.next;
  }
  return { items, next: items.length < matches ? next : null };
}

/** Loads one page at a time, so that a job's size makes no difference. */
export function TaskList({ job: { id, total, counts, finishedAt } }: { job: JobInfo }): VNode {
  const state = chosen('state', ['running', 'failed']);
  const from = pageStart() ?? 0;
  const matching = { running: counts.running, failed: counts.failed + counts.lost };
  const matches = state ? matching[state] : total;
  const isFiltered = state !== undefined && matches < total;
  const lastSearch = useRef<{ question: string; page: Page<TaskInfo> } | undefined>(undefined);

  async function request(signal: AbortSignal): Promise<Page<TaskInfo>> {
    if (!isFiltered) return gateway.tasks(id, from, PAGE_TASKS);
    // The search for failed tasks may be slow, so its result is reused until their count changes.
    const question = `${matches} ${state} from ${from}`;
    if (state === 'failed' && lastSearch.current?.question === question) return lastSearch.current.page;
    const page = await search(id, { state, from, limit: PAGE_TASKS }, matches, signal);
    if (!signal.aborted) lastSearch.current = { question, page };
    return page;
  }

  const tasks = usePolling(request, [state, from, finishedAt], { isFinal: () => finishedAt !== null });
  const options = {
    '': `All ${whole(total)}`,
    running: `Running ${whole(matching.running)}`,
    failed: `Failed ${whole(matching.failed)}`,
  };
  const lastStart = PAGE_TASKS * Math.floor((total - 1) / PAGE_TASKS);
  const First = from > 0 ? 0 : null;

  function pager(Next: number | null): VNode {
    if (isFiltered) return <Pager starts={{ First, Next }} />;
    const Previous = from > 0 ? Math.max(0, from - PAGE_TASKS) : null;
    const note =
      from < total
        ? `${whole(from + 1)} to ${whole(Math.min(total, from + PAGE_TASKS))} of ${whole(total)}`
        : '';
    return (
      <Pager note={note} starts={{ First, Previous, Next, Last: from === lastStart ? null : lastStart }} />
    );
  }

  return (
    <Card
      title="Tasks"
      aside={
        <>
          <Choice label="Which tasks" name="state" options={options} current={state ?? ''} />
          <GoTo label="Go to task" path={['jobs', id, 'tasks']} />
        </>
      }
    >
      <Loaded polled={tasks}>
        {({ items, next }) => (
          <>
            {(from > 0 || next !== null) && pager(next)}
            {items.length > 0 ? (
              <Table columns={columnsFor(id, items)} rows={items} keyOf={({ index }) => index} />
            ) : (
              <Empty title={`No ${from > 0 ? 'more ' : ''}${state ?? ''} tasks`} />
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
