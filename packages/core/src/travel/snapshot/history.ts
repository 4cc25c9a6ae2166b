// What the copies of one script have taught, and what that suggests for the next snapshot.
import { uniq } from 'es-toolkit';
import { splitPath } from './listing.ts';
import type { Lessons } from './snapshot.ts';
import type { Wanted } from './wanted.ts';

export const HISTORY_LIMITS = { paths: 5_000, pathChars: 1_024 };
/** A path that none of this many copies has used is only a guess. */
const RECENT_COPIES = 8;
const WIDENED_MISSES = 20;

export interface History {
  compiles: boolean;
  /** The newest comes first. `age` counts the copies since it was last used. */
  paths: { path: string; age: number; wasMissed?: true }[];
}

export const NO_HISTORY: History = { compiles: false, paths: [] };

/** Software is sent whole, so one path stands for the thousands that an import opens. */
const IN_SOFTWARE = /^(.*\/((site|dist)-packages|lib\/python\d[^/]*|lib\/R))\/.*$/s;

export function withLessons(history: History, lessons: Lessons): History {
  const isSound = (path: string): boolean =>
    path.length <= HISTORY_LIMITS.pathChars && /^\/[^\0]*$/.test(path) && !/\/\.\.(\/|$)/.test(path);
  const used = lessons.used.map((path) => path.replace(IN_SOFTWARE, '$1'));
  const latest = new Set([...lessons.missed, ...used].filter(isSound));
  const missed = new Set([
    ...lessons.missed,
    ...history.paths.flatMap((each) => (each.wasMissed ? each.path : [])),
  ]);
  const paths = [
    ...[...latest].map((path) => ({ path, age: 0, ...(missed.has(path) && { wasMissed: true as const }) })),
    ...history.paths.flatMap((each) => (latest.has(each.path) ? [] : { ...each, age: each.age + 1 })),
  ];
  return { compiles: history.compiles || lessons.compiles, paths: paths.slice(0, HISTORY_LIMITS.paths) };
}

export function recentMisses({ paths }: History): string[] {
  const recent = paths.filter(({ wasMissed, age }) => wasMissed && age < RECENT_COPIES);
  return recent.slice(0, WIDENED_MISSES).map(({ path }) => path);
}

/** `isOwn` is false for the history of other scripts in the same directory. */
export function wantedBy(history: History, isOwn: boolean, taskIndex: string | undefined): Wanted[] {
  const priority = isOwn ? 'needed' : 'likely';
  const misses = recentMisses(history);
  const ofThisTask = taskIndex === undefined ? [] : misses.flatMap((path) => renumbered(path, taskIndex));
  return [
    ...[...misses, ...ofThisTask].map((path): Wanted => ({ path, priority, use: 'read' })),
    ...history.paths.map(
      ({ path, age }): Wanted => ({ path, priority: age < RECENT_COPIES ? priority : 'likely', use: 'open' }),
    ),
    ...uniq(misses.map((path) => splitPath(path)[0])).map(
      (path): Wanted => ({ path, priority: 'likely', use: 'search' }),
    ),
  ];
}

/** Globs for the files that are like those which were missed: with other numbers, or of the same kind beside them. */
export function globsLikeMisses(history: History): string[] {
  const escaped = recentMisses(history).map((path) => path.replace(/[*?[\\]/g, '\\$&'));
  return uniq([
    ...escaped.flatMap((path) => numbersIn(path).map((number) => replaced(path, number, () => '[0-9]*'))),
    ...escaped.map((path) => path.replace(/[^/]*?((\.[^./]+)?(\.gz)?)$/, '*$1')),
  ]);
}

/** "run2/s03.fq" gives "run4/s03.fq" and "run2/s04.fq" for task 4. */
function renumbered(path: string, taskIndex: string): string[] {
  return numbersIn(path).flatMap((number) => [
    replaced(path, number, (digits) => taskIndex.padStart(digits.length, '0')),
    replaced(path, number, () => taskIndex),
  ]);
}

/** The last few, since those are the ones that tell samples apart. */
function numbersIn(path: string): number[] {
  return uniq((path.match(/\d+/g) ?? []).map(Number).reverse()).slice(0, 3);
}

function replaced(path: string, number: number, replacement: (digits: string) => string): string {
  return path.replace(/\d+/g, (digits) => (Number(digits) === number ? replacement(digits) : digits));
}
