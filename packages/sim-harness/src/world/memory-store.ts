import {
  type ClosedTask,
  emptyRecords,
  OPEN_TABLES,
  type OpenRecords,
  pageOf,
  type Table,
  type Tables,
  type TaskPage,
  type Write,
} from '@intertie/core';

/** Records as the daemon's store keeps them: JSON, read back in the order of their keys. */
export class MemoryStore {
  tables = new Map<Table, Map<string, string>>();

  /** Copies the values now, and returns a function that commits them. */
  prepare(writes: Write[]): () => Write[] {
    const copies = writes.map(
      ({ table, key, value }) => [table, key, value && JSON.stringify(value)] as const,
    );
    return () =>
      copies.map(([table, key, text]) => {
        if (text === undefined) this.#table(table).delete(key);
        else this.#table(table).set(key, text);
        return { table, key, value: text && JSON.parse(text) };
      });
  }

  /** Returns a function that restores the store to its present state. */
  snapshot(): () => void {
    const copy = structuredClone(this.tables);
    return () => {
      this.tables = structuredClone(copy);
    };
  }

  rows<Name extends Table>(table: Name): [string, Tables[Name]][] {
    return [...this.#table(table)]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, text]) => [key, JSON.parse(text)]);
  }

  readTasks(page: TaskPage): ClosedTask[] {
    const tasks = this.rows('closedTask').map(([, task]) => task);
    return pageOf(tasks, page);
  }

  count(table: Table): number {
    return this.#table(table).size;
  }

  load(): OpenRecords {
    const stored = OPEN_TABLES.map((table) => [table, new Map(this.rows(table))]);
    return Object.assign(emptyRecords(), Object.fromEntries(stored));
  }

  #table(table: Table): Map<string, string> {
    const rows = this.tables.get(table) ?? new Map<string, string>();
    this.tables.set(table, rows);
    return rows;
  }
}
