// Feeds damaged input to every parser for a bounded time. See docs/testing.md.
import { randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { inputFor } from './mutate.mjs';
import { Subject } from './subject.mjs';

const USAGE = 'Usage: npm run fuzz -- [--seconds N] [--seed S] [--target NAME]... [--case N]';
// Both are of processor time.
const PATIENCE_MS = 15_000;
const SLOW_MS = 2_000;
const TURN_MS = 100;

function refuse(problem) {
  console.error(`${problem}\n${USAGE}`);
  process.exit(2);
}

function readOptions() {
  const text = { type: 'string' };
  const options = { seconds: text, seed: text, case: text, target: { ...text, multiple: true } };
  try {
    const { target, ...numbers } = parseArgs({ options }).values;
    for (const [name, value] of Object.entries(numbers)) {
      if (!/^\d{1,9}$/.test(value)) refuse(`--${name} must be a whole number.`);
      numbers[name] = Number(value);
    }
    if (numbers.seconds === 0) refuse('--seconds must be at least 1.');
    if (numbers.case !== undefined && !(target && 'seed' in numbers))
      refuse('--case needs the --seed and the --target that were printed with it.');
    return { seconds: 60, seed: randomInt(1e9), ...numbers, names: target };
  } catch (error) {
    return refuse(error.message);
  }
}

async function tryCase(subject, run, seed, number) {
  const { name, slowMs = SLOW_MS } = run.target;
  const input = inputFor(run.target, seed, number);
  const { kind, cpuMs, problem = `it took ${Math.round(cpuMs)} ms` } = await subject.attempt(name, input);
  if (kind !== 'failed' && cpuMs <= slowMs) {
    run[kind]++;
    return;
  }
  run.failed++;
  const saved = join(tmpdir(), `intertie-fuzz-${name}-${seed}-${number}`);
  writeFileSync(saved, input, { mode: 0o600 });
  console.log(`${name} failed: ${problem.trim()}
  The input has ${input.length} bytes, and is in ${saved}
  Repeat it with: npm run fuzz -- --seed ${seed} --target ${name} --case ${number}\n`);
}

/** Targets take turns, and one that has failed takes no more. */
async function fuzz(subject, runs, { seed, seconds }) {
  const endMs = performance.now() + 1000 * seconds;
  const isDue = ({ failed }) => failed === 0 && performance.now() < endMs;
  while (runs.some(isDue)) {
    const run = runs.filter(isDue).sort((a, b) => a.spentMs - b.spentMs)[0] ?? runs[0];
    const startMs = performance.now();
    while (isDue(run) && performance.now() < startMs + TURN_MS)
      await tryCase(subject, run, seed, run.read + run.refused);
    run.spentMs += performance.now() - startMs;
  }
}

const options = readOptions();
const subject = new Subject(PATIENCE_MS);
process.on('exit', () => subject.close()).on('SIGINT', () => process.exit(130));
await subject.open();

const known = subject.targets.map(({ name }) => name);
const stray = options.names?.find((name) => !known.includes(name));
if (stray !== undefined) refuse(`There is no target ${stray}. Choose from: ${known.join(', ')}.`);
const runs = subject.targets
  .filter(({ name }) => options.names?.includes(name) ?? true)
  .map((target) => ({ target, read: 0, refused: 0, failed: 0, spentMs: 0 }));

if (options.case === undefined) {
  console.error(`Fuzzing for ${options.seconds} s with --seed ${options.seed}...`);
  await fuzz(subject, runs, options);
} else for (const run of runs) await tryCase(subject, run, options.seed, options.case);

const row = (name, ...cells) =>
  console.log(name.padEnd(16) + cells.map((cell) => `${cell}`.padStart(9)).join(''));
const total = (kind) => runs.reduce((sum, run) => sum + run[kind], 0);
row('target', 'read', 'refused', 'failed');
for (const { target, read, refused, failed } of runs) row(target.name, read, refused, failed);
row('all', total('read'), total('refused'), total('failed'));
process.exit(total('failed') === 0 ? 0 : 1);
