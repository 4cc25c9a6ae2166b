import { isDeepStrictEqual } from 'node:util';
import { entryOf, UserError } from '@intertie/common';
import { tagsSection } from '@intertie/execution';
import { mapValues } from 'es-toolkit';
import { type ConfigKey, describeConfig } from './keys.ts';
import type { Config } from './schema.ts';

type Table = Record<string, unknown>;

/**
 * Copies into a running daemon's configuration what the schema marks as reloadable. Each such section is replaced
 * by a new object, so no code may keep a reference to one.
 */
export function applyReloadable(running: Config, fresh: Config): void {
  const sections = describeConfig();
  // The tags go first, since nothing may have changed if they are refused.
  running.tags = reloadedTags(sections.find(({ name }) => name === 'tags.NAME')?.keys ?? [], running, fresh);
  for (const { name, keys } of sections) {
    if (!(name in running) || !keys.some(({ reloadable }) => reloadable)) continue;
    const section = name as keyof Config;
    Object.assign(running, { [name]: reloaded(keys, running[section] as Table, fresh[section] as Table) });
  }
}

/** Only a restart adds or removes a tag, or changes its paths. The old paths may undo what the new rules keep back. */
function reloadedTags(keys: ConfigKey[], running: Config, fresh: Config): Config['tags'] {
  const tags = mapValues(running.tags, (old, name) => reloaded(keys, old, entryOf(fresh.tags, name) ?? old));
  if (tagsSection.safeParse(tags).success) return tags;
  throw new UserError('These changes to [tags] take effect only together. Restart the daemon.');
}

function reloaded<Section extends Table>(keys: ConfigKey[], old: Section, fresh: Section): Section {
  const fixed = keys.filter(({ reloadable }) => !reloadable).map(({ name }) => [name, old[name]]);
  return { ...fresh, ...Object.fromEntries(fixed) };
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
