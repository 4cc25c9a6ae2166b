import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Set when the targets are bundled, since the bundle lies elsewhere. */
declare const REPOSITORY_ROOT: string;

/** The repository's files under `dir` whose names end in `ending`. */
export function filesIn(dir: string, ending: string): string[] {
  const root = join(REPOSITORY_ROOT, dir);
  return readdirSync(root)
    .filter((name) => name.endsWith(ending))
    .sort()
    .map((name) => readFileSync(join(root, name), 'utf8'));
}

/** NaN or Infinity would pass for a number, and spoil every sum that it met. */
export function assertFinite(value: unknown): void {
  if (typeof value === 'number') assert(Number.isFinite(value), `it holds the number ${value}`);
  if (typeof value !== 'object' || value === null) return;
  for (const part of Object.values(value)) assertFinite(part);
}
