import { randomBeta, randomLcg, randomLogNormal } from 'd3-random';

export interface Random {
  /** A factor whose median is one and whose logarithm has this standard deviation. */
  factor(spread: number): number;
  beta(alpha: number, beta: number): number;
}

export function seededRandom(seed: number): Random {
  const source = randomLcg(seed);
  const unitFactor = randomLogNormal.source(source)(0, 1);
  const beta = randomBeta.source(source);
  return { factor: (spread) => unitFactor() ** spread, beta: (a, b) => beta(a, b)() };
}
