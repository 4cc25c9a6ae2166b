import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withTestnet } from '../testnet.mjs';
import { seconds } from './measure.mjs';

const TASKS = 10_000;

/** Each task has an input and an output of its own, and does next to nothing. Then an array of a million. */
export function manyTasks() {
  return withTestnet([1, 4, 4], async ({ intertie, dir }) => {
    mkdirSync(join(dir, 'in'));
    for (let index = 1; index <= TASKS; index++) writeFileSync(join(dir, `in/${index}`), `${index}`);
    const job = [
      '--array',
      `1-${TASKS}`,
      '--in',
      'in/{index}',
      '--out',
      'out/{index}',
      '--',
      'cp',
      'in/{index}',
      'out',
    ];
    const steps = {
      submit: ['submit', ...job],
      run: ['wait', '1'],
      fetch: ['fetch', '1'],
      'submit a million': ['submit', '--array', '1-1000000', '--', 'sleep', '600'],
      'list them as JSON': ['status', '2', '--json'],
    };
    const figures = [];
    for (const [name, words] of Object.entries(steps)) {
      figures.push(`${name} ${(await seconds(() => intertie(...words))).toFixed(1)} s`);
    }
    let wrong = 0;
    for (let index = 1; index <= TASKS; index++)
      wrong += readFileSync(join(dir, `out/${index}`), 'utf8') !== `${index}`;
    return { figures: figures.join(', '), missed: wrong > 0 && `${wrong} outputs are wrong` };
  });
}
