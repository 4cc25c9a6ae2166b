import { randomInt } from 'node:crypto';
import getPort from 'get-port';

/** These ports are below the range that the system hands out, so that a stopped site finds its port free again. */
const PORTS = { from: 10_000, to: 32_000, tries: 100 };

/** The candidates are random, so that testnets that are made at the same time do not choose the same ones. */
export function freePorts(count: number): Promise<number[]> {
  const candidates = (): number[] =>
    Array.from({ length: PORTS.tries }, () => randomInt(PORTS.from, PORTS.to));
  return Promise.all(Array.from({ length: count }, () => getPort({ host: '127.0.0.1', port: candidates() })));
}
