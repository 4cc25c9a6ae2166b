import { isDeepStrictEqual } from 'node:util';
import { describeConfig } from './keys.ts';
import type { Config } from './schema.ts';

type Table = Record<string, unknown>;

/**
 * Copies into a running daemon's configuration what the schema marks as reloadable. Each such section is replaced
 * by a new object, so no code may keep a reference to one.
 */
export function applyReloadable(running: Config, fresh: Config): void {
  for (const { name, keys } of describeConfig()) {
    if (!(name in running) || !keys.some(({ reloadable }) => reloadable)) continue;
    const section: Table = { ...(fresh[name as keyof Config] as Table) };
    for (const key of keys)
      if (!key.reloadable) section[key.name] = (running[name as keyof Config] as Table)[key.name];
    Object.assign(running, { [name]: section });
  }
}

/** The settings whose values differ, as "section.key". */
export function differences(before: Config, after: Config): string[] {
  return (Object.keys(after) as (keyof Config)[]).flatMap((section) => {
    const [old, fresh] = [before[section], after[section]];
    if (typeof fresh !== 'object') return old === fresh ? [] : [section];
    const values = (table: unknown, key: string): unknown => (table as Table)[key];
    return Object.keys({ ...(old as object), ...fresh })
      .filter((key) => !isDeepStrictEqual(values(old, key), values(fresh, key)))
      .map((key) => `${section}.${key}`);
  });
}
