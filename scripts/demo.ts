// Three gateways share a sweep that counts primes, and the counts are checked against a sieve.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { TaskInfo } from '@intertie/api';
import { type RunningTestnet, type Site, withTestnet } from './support/testnet.ts';

const TASKS = 27;
const SPAN = 20_000;

// Task N reads line N of the input. The pause stands for real work, so that a queue forms.
const PROGRAM = `#!/bin/sh
sleep 0.5
awk -v task="$INTERTIE_TASK_INDEX" 'NR == task {
  for (n = $1; n < $2; n++) {
    for (d = 2; d * d <= n && n % d; d++);
    if (n > 1 && d * d > n) primes++
  }
  print primes
}' ranges.txt > "primes/$INTERTIE_TASK_INDEX"
`;

function sieve(limit: number): Uint8Array {
  const isPrime = new Uint8Array(limit).fill(1, 2);
  for (let n = 2; n * n < limit; n++) {
    if (isPrime[n]) for (let multiple = n * n; multiple < limit; multiple += n) isPrime[multiple] = 0;
  }
  return isPrime;
}

async function demonstrate({ intertie, dir, sites }: RunningTestnet<[Site, Site, Site]>): Promise<void> {
  const show = async (...words: string[]): Promise<string> => {
    console.log(`\n$ intertie ${words.join(' ')}`);
    const printed = await intertie(...words);
    console.log(printed);
    return printed;
  };
  for (const { name, cpus, pid } of sites)
    console.log(`Site ${name} runs as process ${pid}, with ${cpus} CPU(s).`);

  const ranges = Array.from({ length: TASKS }, (_, at) => [at * SPAN, (at + 1) * SPAN]);
  writeFileSync(join(dir, 'ranges.txt'), ranges.map((range) => `${range.join(' ')}\n`).join(''));
  writeFileSync(join(dir, 'count-primes.sh'), PROGRAM);
  const id = await show(
    ...`submit --array 1-${TASKS} --in ranges.txt --out primes/{index} count-primes.sh`.split(' '),
  );
  await show('wait', id, '--timeout', '5m');
  await show('fetch', id);

  const { tasks }: { tasks: TaskInfo[] } = JSON.parse(await intertie('status', id, '--json'));
  const tasksAt = ({ name }: Site): number[] =>
    tasks.filter(({ site }) => site === name).map(({ index }) => index);
  console.log();
  for (const site of sites) console.log(`Site ${site.name} ran tasks ${tasksAt(site).join(', ')}.`);
  for (const index of [tasksAt(sites[0])[0], tasksAt(sites[1]).at(-1)]) {
    if (index !== undefined) await show('explain', id, '--task', String(index));
  }

  const isPrime = sieve(TASKS * SPAN);
  let total = 0;
  for (const [at, range] of ranges.entries()) {
    const counted = Number(readFileSync(join(dir, 'primes', String(at + 1)), 'utf8'));
    const expected = isPrime.subarray(...range).reduce((sum, flag) => sum + flag, 0);
    if (counted !== expected)
      throw new Error(`Task ${at + 1} counted ${counted} primes, and there are ${expected}.`);
    total += counted;
  }
  console.log(`\nAll ${TASKS} results agree with a sieve: there are ${total} primes below ${TASKS * SPAN}.`);
}

try {
  console.log('Starting three gateways on loopback.');
  await withTestnet([1, 4, 4], demonstrate);
  console.log('The gateways are stopped, and their files removed.');
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
