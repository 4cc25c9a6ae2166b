import type { TableWriter } from '../context/context.ts';

const MAX_ROWS = 10_000;
/** Many rows are evicted at once, since finding the oldest takes a sort. */
const KEPT_ROWS = 0.9 * MAX_ROWS;

/** A stored table with numeric keys, which evicts the least recently written rows. */
export class BoundedTable<Name extends string, Row> {
  readonly #rows = new Map<number, { value: Row; order: number }>();
  #writes = 0;

  constructor(
    private readonly context: NoInfer<TableWriter<Record<Name, Row>>>,
    private readonly name: Name,
    stored: Map<string, Row>,
  ) {
    for (const [key, value] of stored) this.#rows.set(Number(key), { value, order: 0 });
  }

  get(key: number): Row | undefined {
    return this.#rows.get(key)?.value;
  }

  set(key: number, value: Row): void {
    this.#rows.set(key, { value, order: ++this.#writes });
    this.context.put(this.name, String(key), value);
    if (this.#rows.size <= MAX_ROWS) return;
    for (const [oldest] of [...this.#rows].sort(([, a], [, b]) => b.order - a.order).slice(KEPT_ROWS)) {
      this.#rows.delete(oldest);
      this.context.delete(this.name, String(oldest));
    }
  }
}
