import {
  emptyRecords,
  OPEN_TABLES,
  type OpenRecords,
  type Table,
  type Tables,
  type Write,
} from '@intertie/core';
import type { Level } from 'level';
import { Database, type WaitOptions } from './database.ts';

/** This character sorts after every character that a key can hold. */
const MAX_KEY_CHAR = '\x7f';
const PAGE = { rows: 1_000, bytes: 2 ** 20 };

export interface Range {
  gte?: string;
  lte?: string;
  reverse?: boolean;
  limit?: number;
}

type Rows<Name extends Table> = [key: string, value: Tables[Name]][];

/** The store as of one moment. It is read a page at a time, so that other work gets its turn. */
export class Snapshot {
  readonly #snapshot: ReturnType<Level['snapshot']>;

  constructor(private readonly db: Level<string, string>) {
    this.#snapshot = db.snapshot();
  }

  async *pages<Name extends Table>(table: Name): AsyncGenerator<Rows<Name>> {
    for await (const page of this.rawPages({ gte: `${table}/`, lte: `${table}/${MAX_KEY_CHAR}` }))
      yield page.map(([key, text]) => [key.slice(table.length + 1), JSON.parse(text)]);
  }

  /** Each row is a full key, such as "openJob/000000000007", and its value as JSON. */
  async *rawPages(range: Range = {}): AsyncGenerator<[key: string, text: string][]> {
    const options = { ...range, snapshot: this.#snapshot, highWaterMarkBytes: PAGE.bytes };
    const iterator = this.db.iterator(options);
    try {
      for (;;) {
        const page = await iterator.nextv(PAGE.rows);
        if (page.length === 0) return;
        yield page;
      }
    } finally {
      await iterator.close();
    }
  }

  close(): Promise<void> {
    return this.#snapshot.close();
  }
}

/** The core's tables in one `level` database, as JSON under "table/key". Its lock keeps a second daemon out. */
export class Store {
  private constructor(readonly database: Database) {}

  static async open(siteDir: string, waitOptions?: WaitOptions): Promise<Store> {
    return new Store(await Database.open(siteDir, waitOptions));
  }

  loadOpenRecords(): Promise<OpenRecords> {
    return this.withSnapshot(async (snapshot) => {
      const records = emptyRecords();
      for (const table of OPEN_TABLES) {
        const rows: Map<string, unknown> = records[table];
        for await (const page of snapshot.pages(table)) for (const [key, value] of page) rows.set(key, value);
      }
      return records;
    });
  }

  /** Writes one atomic, durable batch. The values are copied before this returns. */
  write(writes: Write[]): Promise<void> {
    const latest = new Map(writes.map(({ table, key, value }) => [`${table}/${key}`, value]));
    return this.writeRaw(
      Array.from(latest, ([key, value]) => [key, value === undefined ? undefined : JSON.stringify(value)]),
    );
  }

  /** Reads the same key from several tables, all as of one moment. */
  async get<Name extends Table>(tables: Name[], key: string): Promise<Partial<Pick<Tables, Name>>> {
    const keys = tables.map((table) => `${table}/${key}`);
    const texts: (string | undefined)[] = await this.database.read(() => this.database.level.getMany(keys));
    const found = texts.flatMap((text, at) => (text === undefined ? [] : [[tables[at], JSON.parse(text)]]));
    return Object.fromEntries(found);
  }

  async range<Name extends Table>(
    table: Name,
    { gte = '', lte = MAX_KEY_CHAR, ...options }: Range = {},
  ): Promise<Rows<Name>> {
    const range = { gte: `${table}/${gte}`, lte: `${table}/${lte}`, ...options };
    const rows = await this.database.read(() => this.database.level.iterator(range).all());
    return rows.map(([key, text]) => [key.slice(table.length + 1), JSON.parse(text)]);
  }

  /** Reads a range a page at a time. Unlike with a snapshot, the caller may write to the table between pages. */
  async *pages<Name extends Table>(
    table: Name,
    range: Range & { limit: number },
  ): AsyncGenerator<Rows<Name>> {
    for (let { gte } = range; ; ) {
      const page = await this.range(table, { ...range, gte });
      if (page.length > 0) yield page;
      if (page.length < range.limit) return;
      // This is the smallest key after the last one read.
      gte = `${page.at(-1)?.[0]}\0`;
    }
  }

  withSnapshot<Value>(use: (snapshot: Snapshot) => Promise<Value>): Promise<Value> {
    const snapshot = this.snapshot();
    return use(snapshot).finally(() => snapshot.close());
  }

  /** The caller must close the snapshot. */
  snapshot(): Snapshot {
    return new Snapshot(this.database.level);
  }

  /** Deletes the keys with this prefix. The deletion is not atomic, and becomes durable with the next write. */
  clear(table: Table, prefix: string): Promise<void> {
    const range = { gte: `${table}/${prefix}`, lte: `${table}/${prefix}${MAX_KEY_CHAR}` };
    return this.database.write(0, () => this.database.level.clear(range));
  }

  /** A row with no text is deleted. */
  writeRaw(rows: [key: string, text: string | undefined][]): Promise<void> {
    const bytes = rows.reduce((sum, [key, text = '']) => sum + key.length + text.length, 0);
    return this.database.write(bytes, () => {
      const batch = this.database.level.batch();
      for (const [key, text] of rows) {
        if (text === undefined) batch.del(key);
        else batch.put(key, text);
      }
      return batch.write({ sync: true });
    });
  }

  close(): Promise<void> {
    return this.database.close();
  }
}
