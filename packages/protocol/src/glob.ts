// Patterns come from peers. Glob libraries compile them to regular expressions, on which a pattern such as "*a*a*a*a*b"
// can take hours. This matcher backtracks only as far as the last star.

type Step<Item> = 'star' | ((item: Item) => boolean);

const TOKEN = /\\(.)|\[([!^]?)(\]?[^\]]*)\]|./gsu;

function matches<Item>(steps: readonly Step<Item>[], items: readonly Item[]): boolean {
  let step = 0;
  let lastStar: { step: number; item: number } | undefined;
  for (let item = 0; item < items.length; ) {
    const test = steps[step];
    if (test === 'star') lastStar = { step: ++step, item };
    else if (test?.(items[item] as Item)) [step, item] = [step + 1, item + 1];
    else if (lastStar) [step, item] = [lastStar.step, ++lastStar.item];
    else return false;
  }
  return steps.slice(step).every((rest) => rest === 'star');
}

function characterStep([token, escaped, negated, members]: RegExpMatchArray): Step<string> {
  if (token === '*') return 'star';
  if (token === '?') return () => true;
  if (!members) return (character) => character === (escaped ?? token);
  const ranges = [...members.matchAll(/(.)(?:-(.))?/gsu)];
  return (character) =>
    ranges.some(([, low = '', high = low]) => low <= character && character <= high) === !negated;
}

function nameStep(part: string): Step<string> {
  if (part === '**') return 'star';
  const steps = [...part.matchAll(TOKEN)].map(characterStep);
  return (name) => name === part || matches(steps, [...name]);
}

/** Matches the paths that the pattern names, and all that lies beneath them. Knows `*`, `?`, `[a-z]` and `**`. */
export function globMatcher(pattern: string): (path: string) => boolean {
  const steps = [...pattern.split('/').map(nameStep), 'star' as const];
  return (path) => matches(steps, path.split('/'));
}

/** The directories before the first wildcard: "a/b" for "a/b/x-?/c". */
export function fixedParent(pattern: string): string {
  const parents = pattern.split('/').slice(0, -1);
  const firstWild = parents.findIndex((part) => /[*?[\\]/.test(part));
  return parents.slice(0, firstWild === -1 ? undefined : firstWild).join('/');
}
