// Matches environment modules with a job's tags. A tag's set-up replaces `module load`, so a module's version counts as
// provided only if a tag's name shows it.
import { isWithinVersion } from '@intertie/protocol';

export interface Module {
  /** The name in the form of a tag. */
  name: string;
  version: string | undefined;
}

export type TagMatch =
  /** A tag has the module's name, and its version if the module names one. */
  | { kind: 'provided' }
  /** A tag has the module's name, but does not show that version. */
  | { kind: 'version-unknown'; tag: string }
  | { kind: 'other-version'; tag: string }
  | { kind: 'no-tag' };

const LOADS = /^(load|add|try-load|try-add|restore)$/;
export const OTHER_VERBS =
  'purge|list|unload|rm|del|use|unuse|av|avail|spider|show|display|whatis|help|reset|save|is-loaded';

/** "BWA/0.7.17", "bio/bwa/0.7.17" and "bwa-0.7.17" are all bwa. `moduleShim` splits a name in the same way. */
export function moduleOf(text: string): Module {
  const path = text.toLowerCase().replace(/\/(default|latest)?$/, '');
  const parts = (/\/v?\d/.test(path) ? path : path.replace(/[-@](?=\d)/, '/')).split('/');
  const at = parts.findIndex((part, position) => position > 0 && /^v?\d/.test(part));
  if (at < 0) return { name: asTag(parts.slice(-1)), version: undefined };
  return { name: asTag(parts.slice(at - 1, at)), version: asTag(parts.slice(at)).replace(/^v/, '') };
}

/** A conda environment, whose name holds no version. */
export function environmentOf(name: string): Module {
  return { name: asTag([name.toLowerCase()]), version: undefined };
}

function asTag(parts: string[]): string {
  return parts.join('-').replace(/[^\w.+-]/g, '-');
}

export function tagFor({ name, version }: Module): string {
  return version ? `${name}/${version}` : name;
}

export function matchTags({ name, version }: Module, tags: readonly string[]): TagMatch {
  const named = tags.filter((tag) => tag.toLowerCase().startsWith(name));
  const versionIn = (tag: string): string | undefined =>
    /^[-_./]?v?(\d.*)$/.exec(tag.toLowerCase().slice(name.length))?.[1];
  const fits = (tag: string): boolean => !version || isWithinVersion(versionIn(tag) ?? '', version);
  if (named.some(fits)) return { kind: 'provided' };
  // A tag with a shorter version or none may still fit: gcc-9 may be gcc/9.4, and python3 may be python/3.11.
  const mayFit = (tag: string): boolean => {
    const tagVersion = versionIn(tag);
    return !tagVersion || isWithinVersion(version ?? '', tagVersion);
  };
  const [tag] = [...named.filter(mayFit), ...named];
  if (!tag) return { kind: 'no-tag' };
  return { kind: mayFit(tag) ? 'version-unknown' : 'other-version', tag };
}

/** The modules that a call of `module` or `ml` loads. */
export function modulesLoadedBy(program: string, args: string[]): string[] {
  const words = args.filter((arg) => !arg.startsWith('-'));
  const [verb = '', ...names] = words;
  if (program !== 'module' && program !== 'ml') return [];
  if (LOADS.test(verb)) return names;
  if (/^(swap|switch|sw)$/.test(verb)) return names.slice(-1);
  return program === 'ml' && !new RegExp(`^(${OTHER_VERBS})$`).test(verb) ? words : [];
}
