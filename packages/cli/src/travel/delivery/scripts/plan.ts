// Writes one delivery's checks and changes as calls of the functions in files.ts.
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { microsecondsOf, quoted } from '@intertie/common';
import { type AcceptedCopy, type DeliveryPlan, isDuringRun, type Precondition } from '@intertie/core';
import { groupBy, uniq } from 'es-toolkit';
import type { HoldingDirectory } from '../holding-directories.ts';
import type { Staged } from '../staging.ts';

/** The files of a delivery's record that hold its plan, by name. */
export function planFiles(
  copy: AcceptedCopy,
  plan: DeliveryPlan,
  staged: Staged,
  holding: HoldingDirectory[],
): Record<string, string> {
  const inputs = plan.preconditions.filter((each) => each.kind === 'unchanged');
  const versions = inputs.map(({ path, version }) => `${path}\t${asStatPrints(version)}\0`).join('');
  const targets = plan.targets.map(({ path }) => path);
  const functions = {
    check: [
      ...checks(plan, holding),
      ...holding
        .map(({ path }) => join(path, 'staged'))
        .map((dir) => call('is_staged', [dir, String(countEntries(dir))])),
      ...(inputs.length > 0
        ? [call('are_unchanged', [createHash('sha256').update(versions).digest('hex')])]
        : []),
    ],
    remove_old: removals(plan, staged),
    move_new: moves(plan, staged),
    set_attributes: attributes(copy, plan, staged),
    sync_targets: targets.length > 0 ? [`${call("printf '%s\\0'", targets)} | xargs -0 sync`] : [],
    tidy_up: holding.map(({ path, link }) => call('tidy', link ? [path, link] : [path])),
  };
  const script = Object.entries(functions).map(
    ([name, calls]) => `${name}() {\n${calls.map((line) => `  ${line} || return\n`).join('')}  true\n}\n`,
  );
  return { 'plan.sh': script.join(''), inputs: inputs.map(({ path }) => `${path}\0`).join(''), versions };
}

function call(name: string, words: string[]): string {
  return [name, ...words.map((word) => quoted(word))].join(' ');
}

function checks({ preconditions, targets, staying }: DeliveryPlan, holding: HoldingDirectory[]): string[] {
  const pathsOf = (wanted: Precondition['kind']): string[] =>
    preconditions.filter(({ kind }) => kind === wanted).map(({ path }) => path);
  const directories = uniq([...targets.map(({ path }) => path), ...staying.map(({ path }) => dirname(path))]);
  const aboveHolding = holding.flatMap(({ path }) => [dirname(dirname(path)), dirname(path)]);
  const lists = {
    refresh: uniq([...aboveHolding, ...directories, ...pathsOf('names'), ...pathsOf('absent').map(dirname)]),
    are_real: directories,
    are_writable: targets.map(({ path }) => path),
    are_directories: pathsOf('directory'),
    are_absent_or_directories: pathsOf('absent-or-directory'),
    are_absent: pathsOf('absent'),
  };
  return [
    ...Object.entries(lists).flatMap(([name, paths]) => (paths.length > 0 ? call(name, paths) : [])),
    ...preconditions.flatMap((each) =>
      each.kind === 'names' ? call('holds', [each.path, ...each.names]) : [],
    ),
  ];
}

/** Linking to a file that home keeps changes its version, so that waits until after the check. */
function removals({ targets }: DeliveryPlan, { stages, pathOf }: Staged): string[] {
  const links = targets.flatMap(({ entries }) => entries.filter((entry) => entry.kind === 'hard-link'));
  return [
    ...links.flatMap(({ path, target }) =>
      pathOf.has(target) ? [] : call('stage_link', [target, pathOf.get(path) ?? '']),
    ),
    ...targets.flatMap(({ path, removed }, at) =>
      removed.length > 0 ? call('set_aside', [path, stages[at]?.kept ?? '', ...removed]) : [],
    ),
  ];
}

function moves({ targets }: DeliveryPlan, { stages, pathOf }: Staged): string[] {
  const appended = targets.flatMap(({ entries }) =>
    entries.filter((entry) => entry.kind === 'file' && entry.isAppended),
  );
  return [
    ...stages.map(({ stage, kept }, at) => call('merge', [stage, targets[at]?.path ?? '', kept])),
    ...appended.map(({ path }) => call('append', [pathOf.get(path) ?? '', path])),
  ];
}

/** Directories get their modes last and innermost first, since a mode may forbid what comes before. */
function attributes(copy: AcceptedCopy, { targets, staying }: DeliveryPlan, { clock }: Staged): string[] {
  const present = staying.map((change) => ({ ...change, now: lstatSync(change.path, { bigint: true }) }));
  const dated = present.filter(
    ({ kind, mtimeUs, now }) =>
      mtimeUs !== microsecondsOf(now.mtimeNs) && (kind === 'attributes' || !isDuringRun(copy, mtimeUs)),
  );
  const chosen = [
    ...present.filter(({ mode, now }) => mode !== (Number(now.mode) & 0o777)),
    ...targets.flatMap(({ entries }) => entries.filter((entry) => entry.kind === 'directory')),
  ].flatMap(({ path, mode }) =>
    mode === undefined ? [] : { path, mode: mode.toString(8), depth: path.split('/').length },
  );
  const groups = groupBy(
    chosen.sort((a, b) => b.depth - a.depth),
    ({ depth, mode }) => `${depth} ${mode}`,
  );
  return [
    ...dated.map(({ path, mtimeUs }) => call('set_time', [withDecimals(String(clock(mtimeUs)), 6), path])),
    ...Object.values(groups).map((group) =>
      call('set_mode', [group[0]?.mode ?? '', ...group.map(({ path }) => path)]),
    ),
  ];
}

function countEntries(dir: string): number {
  const entries = readdirSync(dir, { withFileTypes: true });
  return entries.reduce(
    (sum, entry) => sum + (entry.isDirectory() ? countEntries(join(dir, entry.name)) : 1),
    1,
  );
}

/** A version has its two times in nanoseconds, and stat(1) prints seconds. */
function asStatPrints(version: string): string {
  return version
    .split(' ')
    .map((number, at) => (at < 2 ? number : withDecimals(number, 9)))
    .join(' ');
}

function withDecimals(digits: string, places: number): string {
  const padded = digits.padStart(places + 1, '0');
  return `${padded.slice(0, -places)}.${padded.slice(-places)}`;
}
