import type { ComponentChildren, VNode } from 'preact';
import { hrefWith } from '../route.ts';

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** Figures are aligned to the right, and text that may be long is cut short. */
  kind?: 'figure' | 'long';
  /** Makes the title a link that sorts by this column. */
  sort?: { name: string; order?: 'ascending' | 'descending' };
}

interface TableProps<Row> {
  columns: Column<Row>[];
  rows: readonly Row[];
  /** Keeps the focus on its row when others come and go. */
  keyOf(row: Row): string | number;
}

/** The up and down arrows go from one row's link to the next. */
function stepThroughRows(event: KeyboardEvent): void {
  const row = (event.target as Element).closest('tr');
  const neighbour = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  const link = neighbour?.querySelector('a');
  if (!link) return;
  event.preventDefault();
  link.focus();
}

export function Table<Row>({ columns, rows, keyOf }: TableProps<Row>): VNode {
  return (
    <div class="table">
      <table onKeyDown={stepThroughRows}>
        <thead>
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
                <td key={title} class={kind}>
                  {cell(row) ?? <span class="faint">–</span>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
