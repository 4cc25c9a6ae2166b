import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withTestnet } from '../support/testnet.ts';
import type { Figures } from './support/figures.ts';
import { seconds } from './support/measure.ts';

const TASKS = 10_000;
const STEPS = {
  submit: `submit --array 1-${TASKS} --in in/{index} --out out/{index} -- cp in/{index} out`,
  run: 'wait 1',
  fetch: 'fetch 1',
  'submit a million': 'submit --array 1-1000000 -- sleep 600',
  'list them as JSON': 'status 2 --json',
};

/** Each task has an input and an output of its own, and does next to nothing. Then comes an array of a million. */
export function manyTasks(figures: Figures): Promise<void> {
  return withTestnet([1, 4, 4], async ({ intertie, dir }) => {
    const indices = Array.from({ length: TASKS }, (_, at) => `${at + 1}`);
    mkdirSync(join(dir, 'in'));
    for (const index of indices) writeFileSync(join(dir, 'in', index), index);
    for (const [name, line] of Object.entries(STEPS))
      figures.add(`seconds to ${name}`, await seconds(() => intertie(...line.split(' '))));
    const wrong = indices.filter((index) => readFileSync(join(dir, 'out', index), 'utf8') !== index);
    figures.add('wrong outputs', wrong.length, { atMost: 0 });
  });
}
