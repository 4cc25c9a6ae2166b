/** A table that is kept in memory just as it is stored. Each change is written with the current batch. */
export class StoredMap<Row> {
  constructor(
    private readonly rows: Map<string, Row>,
    /** Called with no row for a deletion. */
    private readonly write: (key: string, row?: Row) => void,
  ) {}

  get size(): number {
    return this.rows.size;
  }

  has(key: string): boolean {
    return this.rows.has(key);
  }

  get(key: string): Row | undefined {
    return this.rows.get(key);
  }

  keys(): Iterable<string> {
    return this.rows.keys();
  }

  values(): Row[] {
    return [...this.rows.values()];
  }

  /** A row that is changed in place must be set again, or the change is not stored. */
  set(key: string, row: Row): void {
    this.rows.set(key, row);
    this.write(key, row);
  }

  delete(key: string): void {
    this.rows.delete(key);
    this.write(key);
  }
}
