// A job's tasks share one command. Each fills in "{index}", "{}" for its item, and "{COLUMN}" for its cells.
import { LIMITS } from './limits.ts';
import { pathProblem, utf8Length } from './paths.ts';

/** One cell of the row of a sample sheet that a task stands for. */
export interface Cell {
  column: string;
  text: string;
}

/** What a task fills in, besides its index. */
export interface TaskValues {
  item?: string;
  cells?: Cell[];
}

/** Matches "{{name}}" as group 1, or else "{name}" as group 2. "${name}" belongs to a shell or to JavaScript. */
export const PLACEHOLDER = /(?<!\$)\{(?:\{([^{}]+)\}|([^{}]*))\}/g;

/** Fills in a text in one pass, so that braces in a value stay as they are. `escaped` is applied to each value. */
export function fillIn(
  template: string,
  index: number,
  { item, cells }: TaskValues = {},
  escaped = (value: string): string => value,
): string {
  const lookUp = (name: string): string | undefined => {
    if (name === 'index') return String(index);
    return name === '' ? item : cells?.find(({ column }) => column === name)?.text;
  };
  return template.replace(PLACEHOLDER, (whole, doubled: string | undefined, name: string) => {
    const value = lookUp(doubled ?? name);
    if (value === undefined) return whole;
    if (doubled === undefined) return escaped(value);
    // Double braces are an escape only for a task with cells.
    return `{${cells ? doubled : value}}`;
  });
}

/** Makes a pattern that matches only this name, even if the name is "a*". */
export function escapeGlob(name: string): string {
  return name.replace(/[*?[\]\\]/g, '\\$&');
}

/** A value in a pattern matches only itself. A cell may spell a path as "./a" or "a/", which a pattern may not. */
export function fillInPattern(pattern: string, index: number, values: TaskValues): string {
  return fillIn(pattern, index, values, escapeGlob)
    .split('/')
    .filter((part, at) => part !== '.' && (part !== '' || at === 0))
    .join('/');
}

/** This bounds the work of checking the outputs of every task in an offer. */
const MAX_OUTPUTS_BYTES = 8 * LIMITS.pathBytes;

type Templates = Record<'command' | 'env' | 'outputs', readonly string[]>;

/** Returns a function that says why a task's cells cannot be filled into these texts, or undefined if they can. */
export function cellsChecker({ command, env, outputs }: Templates): (cells: Cell[]) => string | undefined {
  // Sizes are computed, since a short text that repeats a long cell would take much memory to fill in.
  const bounds = [
    { name: 'command', bytesWith: sizerOf(command), maxBytes: LIMITS.commandBytes },
    { name: 'variables', bytesWith: sizerOf(env), maxBytes: LIMITS.envBytes },
    { name: 'outputs', bytesWith: sizerOf(outputs), maxBytes: MAX_OUTPUTS_BYTES },
  ];
  return (cells) => {
    const passed = bounds.find(({ bytesWith, maxBytes }) => bytesWith(cells) > maxBytes);
    if (passed) return `its ${passed.name} would be longer than ${passed.maxBytes} bytes`;
    for (const pattern of outputs) {
      const path = fillInPattern(pattern, 0, { cells });
      const problem = pathProblem(path);
      if (problem) return `the output ${JSON.stringify(path.slice(0, 200))} ${problem}`;
    }
    return undefined;
  };
}

function sizerOf(templates: readonly string[]): (cells: Cell[]) => number {
  const uses = new Map<string | undefined, number>();
  for (const template of templates)
    for (const [, , name] of template.matchAll(PLACEHOLDER)) uses.set(name, (uses.get(name) ?? 0) + 1);
  const fixedBytes = utf8Length(templates.join(' '));
  return (cells) =>
    cells.reduce((bytes, { column, text }) => bytes + (uses.get(column) ?? 0) * utf8Length(text), fixedBytes);
}
