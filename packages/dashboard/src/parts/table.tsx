import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { hrefWith } from '../route.ts';
import { useSize } from '../size.ts';

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** Figures are aligned to the right. A name and long text wrap, and long text and bars take the spare width. */
  kind?: 'figure' | 'name' | 'long' | 'bar' | 'state';
  /** Makes the title a link that sorts by this column. */
  sort?: { name: string; order?: 'ascending' | 'descending' };
}

interface TableProps<Row> {
  columns: Column<Row>[];
  rows: readonly Row[];
  /** A stable key keeps the focus on its row when other rows come and go. */
  keyOf(row: Row): string | number;
}

/** From this many figures and meters on, a stacked row sets them in columns. */
const DENSE_FROM_VALUES = 6;

/** The up and down arrows go from one row's link to the next. */
function stepThroughRows(event: KeyboardEvent): void {
  const row = (event.target as Element).closest('tr');
  const neighbour = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  const link = neighbour?.querySelector('a');
  if (!link) return;
  event.preventDefault();
  link.focus();
}

/** Where the columns do not fit, each row becomes a block of labelled values, so nothing is cut or out of sight. */
export function Table<Row>({ columns, rows, keyOf }: TableProps<Row>): VNode {
  const [box, room] = useSize();
  const [neededPx, setNeededPx] = useState(0);
  const isStacked = room !== undefined && room.width < neededPx;
  const isDense = columns.filter(({ kind = 'figure' }) => kind === 'figure').length >= DENSE_FROM_VALUES;
  useLayoutEffect(() => {
    const { scrollWidth = 0, clientWidth = 0 } = box.current ?? {};
    if (!isStacked && scrollWidth > clientWidth) setNeededPx(scrollWidth);
  });

  return (
    <div ref={box} class={isStacked ? `table stacked${isDense ? ' dense' : ''}` : 'table'}>
      <table onKeyDown={stepThroughRows}>
        <thead class={isStacked && !columns.some(({ sort }) => sort) ? 'visually-hidden' : undefined}>
          <tr>
            {columns.map(({ title, kind, sort }) => (
              <th key={title} scope="col" class={kind} aria-sort={sort?.order}>
                {sort ? <a href={hrefWith({ sort: sort.name })}>{title}</a> : title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} class={kind} data-label={title}>
                  {cell(row) ?? <span class="faint blank">–</span>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
