import { randomLcg, randomNormal } from 'd3-random';

export interface Random {
  /** A factor whose median is one and whose logarithm has this standard deviation. */
  factor(spread: number): number;
  /** A whole number from zero up to, and not including, `limit`. */
  below(limit: number): number;
}

export function seededRandom(seed: number): Random {
  const source = randomLcg(seed);
  const normal = randomNormal.source(source)();
  return {
    factor: (spread) => Math.exp(spread * normal()),
    below: (limit) => Math.floor(source() * limit),
  };
}
