import { createHash } from 'node:crypto';
import { randomLcg } from 'd3-random';

/** Returns a uniform random number in [0, 1). */
export type Uniform = () => number;

/** Each use of randomness has its own seed, so that an extra draw in one place changes nothing elsewhere. */
export function seedFor(seed: number, purpose: string): number {
  return createHash('sha256').update(`${seed}/${purpose}`).digest().readUInt32BE();
}

export function uniformFor(seed: number, purpose: string): Uniform {
  return randomLcg(seedFor(seed, purpose));
}

export function pick<Item>(items: readonly Item[], uniform: Uniform): Item {
  const item = items[Math.floor(uniform() * items.length)];
  if (item === undefined) throw new RangeError('there is nothing to pick from');
  return item;
}

/** A whole number from `low` to `high`, both included. */
export function between(low: number, high: number, uniform: Uniform): number {
  return low + Math.floor(uniform() * (high - low + 1));
}

export function logUniform(low: number, high: number, uniform: Uniform): number {
  return low * (high / low) ** uniform();
}

/** A hash that stands for the files with this name. */
export function hashOf(name: string): string {
  return createHash('sha256').update(name).digest('hex');
}
