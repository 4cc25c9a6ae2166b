import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { range } from 'es-toolkit';
import { withTestnet } from '../support/testnet.ts';
import { seconds } from './support/measure.ts';
import { record } from './support/record.ts';

const TASKS = 10_000;
const STEPS = {
  submit: `submit --array 1-${TASKS} --in in/{index} --out out/{index} -- cp in/{index} out`,
  run: 'wait 1',
  fetch: 'fetch 1',
  'submit a million': 'submit --array 1-1000000 -- sleep 600',
  'list them as JSON': 'status 2 --json',
};

/** Each task has an input and an output of its own, and does next to nothing. Then comes an array of a million. */
export function manyTasks(): Promise<void> {
  return withTestnet([1, 4, 4], async ({ intertie, dir }) => {
    const indices = range(1, TASKS + 1).map(String);
    mkdirSync(join(dir, 'in'));
    for (const index of indices) writeFileSync(join(dir, 'in', index), index);
    for (const [name, line] of Object.entries(STEPS))
      record(`seconds to ${name}`, await seconds(() => intertie(...line.split(' '))));
    const wrong = indices.filter((index) => readFileSync(join(dir, 'out', index), 'utf8') !== index);
    record('wrong outputs', wrong.length, { atMost: 0 });
  });
}
