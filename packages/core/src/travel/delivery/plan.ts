// Sorts a copy's changes by the directory at home in which each is put in place.
import { parentsOf } from '@intertie/protocol';
import { sortBy } from 'es-toolkit';
import type { AcceptedCopy, Change, Precondition } from '../check/verdict.ts';
import type { HomeReason } from '../reasons/home-reason.ts';

export type NewEntry = Exclude<Change, { kind: 'removal' | 'attributes' }>;

/** A directory that home has and keeps. */
export interface Target {
  path: string;
  /** What is made in it and in its new directories, each after the directory that holds it. */
  entries: NewEntry[];
  /** The names that are removed from it. */
  removed: string[];
}

export interface DeliveryPlan {
  /** In the order in which the copy finished writing in them. */
  targets: Target[];
  /** Files and directories that home keeps, and whose mode or time may change. */
  staying: Extract<Change, { kind: 'attributes' | 'directory' }>[];
  preconditions: Precondition[];
}

const parentOf = (path: string): string => path.slice(0, path.lastIndexOf('/'));

/** `isDirectory` says whether home has a directory at that path, and reaches it through no link. */
export function planDelivery(
  copy: AcceptedCopy,
  isDirectory: (path: string) => boolean,
): DeliveryPlan | HomeReason {
  const removed = new Set(copy.changes.filter(({ kind }) => kind === 'removal').map(({ path }) => path));
  const replaced = new Set(
    copy.changes.filter(({ kind }) => kind !== 'directory' && kind !== 'attributes').map(({ path }) => path),
  );
  const isWithin = (paths: Set<string>, path: string): boolean =>
    parentsOf(path).some((each) => paths.has(each));
  const checked = new Set(copy.preconditions.map(({ path }) => path));
  const plan: DeliveryPlan = { targets: [], staying: [], preconditions: [...copy.preconditions] };
  /** For each directory that has changes, the target that it is or that it will be made in. */
  const targetOf = new Map<string, Target>();

  for (const change of copy.changes.toSorted((a, b) => a.path.length - b.path.length)) {
    const { path, kind } = change;
    const parent = parentOf(path);
    const isAfterRemoval = removed.has(path) || isWithin(removed, path);
    if (!targetOf.has(parent) && (isWithin(replaced, path) || !isDirectory(parent)))
      return { kind: 'cannot-stage', subject: path };
    if (
      change.kind === 'attributes' ||
      (change.kind === 'directory' && !isAfterRemoval && isDirectory(path))
    ) {
      plan.staying.push(change);
      if (!checked.has(path) && kind === 'directory') plan.preconditions.push({ kind, path });
      continue;
    }

    const target = targetOf.get(parent) ?? { path: parent, entries: [], removed: [] };
    if (!targetOf.has(parent)) plan.targets.push(target);
    targetOf.set(parent, target);
    if (change.kind === 'removal') {
      if (target.path === parent) target.removed.push(path.slice(parent.length + 1));
      continue;
    }
    target.entries.push(change);
    if (kind === 'directory') targetOf.set(path, target);
    // Nothing is ever replaced unseen, so two deliveries that make the same file cannot both pass their checks.
    if (!checked.has(path) && !isAfterRemoval)
      plan.preconditions.push({ kind: kind === 'directory' ? 'absent-or-directory' : 'absent', path });
  }
  // Snakemake and others watch for a file that a job writes last, and then expect all the rest.
  return { ...plan, targets: sortBy(plan.targets, [lastWrittenUs]) };
}

function lastWrittenUs({ entries }: Target): number {
  return entries.reduce((last, entry) => Math.max(last, entry.kind === 'hard-link' ? 0 : entry.mtimeUs), 0);
}

/**
 * The mode to create an entry with, if the copy's mode is merely what the umask left of it. Home then applies the
 * umask or the directory's default ACL, as it would have. Undefined means that the mode was chosen.
 */
export function creationMode(mode: number, umask: number): number | undefined {
  return [0o666, 0o777].find((requested) => (requested & ~umask) === mode);
}
