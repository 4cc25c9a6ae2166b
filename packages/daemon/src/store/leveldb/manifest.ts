import { Cursor, DamageError } from './blocks.ts';
import { recordsOf } from './log.ts';

const TAGS = { comparator: 1, log: 2, compactedTo: 5, deletedTable: 6, newTable: 7 };

/** The files that make up the database. Any other table is a leftover of an unfinished compaction. */
export function liveFilesOf(manifest: Buffer): { tables: number[]; firstLog: number } {
  const tables = new Map<string, number>();
  let firstLog: number | undefined;
  for (const record of recordsOf(manifest)) {
    for (const edit = new Cursor(record); !edit.isAtEnd; ) {
      // `value` is the comparator name's length, a log's number, or else the level of a table.
      const [tag, value] = [edit.varint(), edit.varint()];
      if (tag === TAGS.comparator) edit.skip(value);
      else if (tag === TAGS.log) firstLog = value;
      else if (tag === TAGS.compactedTo) edit.skip(edit.varint());
      else if (tag === TAGS.deletedTable) tables.delete(`${value}/${edit.varint()}`);
      else if (tag === TAGS.newTable) {
        // A new table is recorded as its number, its size, and its smallest and largest keys.
        const [table] = [edit.varint(), edit.varint()];
        tables.set(`${value}/${table}`, table);
        for (let keys = 2; keys > 0; keys--) edit.skip(edit.varint());
      }
    }
  }
  if (firstLog === undefined) throw new DamageError('is empty');
  return { tables: [...tables.values()], firstLog };
}
