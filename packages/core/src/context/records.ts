// Each module declares the tables that it owns, as a type from a table's name to its row: `{ user: UserRecord }`.
// It can then read and write those tables and no others. gateway/tables.ts joins them into the store's schema.

/** The rows that were loaded at the start, each table in the order of its keys. */
export type Stored<Tables> = { [Name in keyof Tables]: Map<string, Tables[Name]> };

export interface TableWriter<Tables> {
  /** The value is stored as it stands when the batch is taken. */
  put<Name extends keyof Tables & string>(table: Name, key: string, value: Tables[Name]): void;
  delete(table: keyof Tables & string, key: string): void;
}

/** A write with no value is a deletion. If a batch has several writes for one key, the last one counts. */
export interface TableWrite<Name = string, Row = unknown> {
  table: Name;
  key: string;
  value?: Row;
}
