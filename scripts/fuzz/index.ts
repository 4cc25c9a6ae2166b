// Feeds damaged input to every parser for a bounded time.
import { randomInt } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { SIGNALS } from '../support/cleanup.ts';
import { inputFor } from './mutate.ts';
import { ParserProcess } from './parser-process.ts';
import type { NamedTarget } from './target.ts';

// An input fails if it takes more processor time than SLOW_MS, and its parser is killed after HANG_MS.
const HANG_MS = 15_000;
const SLOW_MS = 2_000;
/** How long one target runs before the next has its turn. */
const TURN_MS = 100;

interface Run {
  target: NamedTarget;
  read: number;
  refused: number;
  failed: number;
  spentMs: number;
}

function whole(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

const program = new Command('npm run fuzz --')
  .option('--seconds <count>', 'how long to run', whole, 60)
  .option('--seed <number>', 'random unless given', whole)
  .option('--target <name...>', 'all unless given')
  .option('--case <number>', 'repeat one input', whole)
  .showHelpAfterError();

function refuse(problem: string): never {
  return program.error(problem, { exitCode: 2 });
}

async function tryCase(run: Run, seed: number, number: number): Promise<void> {
  const { name, slowMs = SLOW_MS } = run.target;
  const input = inputFor(run.target, seed, number);
  const { cpuMs = 0, ...outcome } = await parsers.attempt(name, input);
  if (outcome.kind !== 'failed' && cpuMs <= slowMs) {
    run[outcome.kind]++;
    return;
  }
  const problem = outcome.kind === 'failed' ? outcome.problem : `it took ${Math.round(cpuMs)} ms`;
  run.failed++;
  const saved = join(tmpdir(), `intertie-fuzz-${name}-${seed}-${number}`);
  writeFileSync(saved, input, { mode: 0o600 });
  console.log(`${name} failed: ${problem.trim()}
  The input has ${input.length} bytes, and is in ${saved}
  Repeat it with: npm run fuzz -- --seed ${seed} --target ${name} --case ${number}\n`);
}

/** Targets take turns, and one that has failed takes no more. */
async function fuzz(runs: Run[], seed: number, seconds: number): Promise<void> {
  console.error(`Fuzzing for ${seconds} s with --seed ${seed}...`);
  const endMs = performance.now() + 1000 * seconds;
  const isDue = ({ failed }: Run): boolean => failed === 0 && performance.now() < endMs;
  const next = (): Run | undefined => runs.filter(isDue).sort((a, b) => a.spentMs - b.spentMs)[0];
  for (let run = next(); run; run = next()) {
    const startMs = performance.now();
    while (isDue(run) && performance.now() < startMs + TURN_MS)
      await tryCase(run, seed, run.read + run.refused);
    run.spentMs += performance.now() - startMs;
  }
}

const options = program.parse().opts<{ seconds: number; seed?: number; target?: string[]; case?: number }>();
if (options.seconds === 0) refuse('--seconds must be at least 1.');
if (options.case !== undefined && !(options.target && options.seed !== undefined))
  refuse('--case needs the --seed and the --target that were printed with it.');

const parsers = new ParserProcess(HANG_MS);
process.on('exit', () => parsers.close());
for (const signal of SIGNALS) process.on(signal, () => process.exit(128 + constants.signals[signal]));
const known = (await parsers.open()).targets.map(({ name }) => name);
const unknown = options.target?.find((name) => !known.includes(name));
if (unknown !== undefined) refuse(`There is no target ${unknown}. Choose from: ${known.join(', ')}.`);

const runs = parsers.targets
  .filter(({ name }) => options.target?.includes(name) ?? true)
  .map((target): Run => ({ target, read: 0, refused: 0, failed: 0, spentMs: 0 }));
const seed = options.seed ?? randomInt(1e9);
if (options.case === undefined) await fuzz(runs, seed, options.seconds);
else for (const run of runs) await tryCase(run, seed, options.case);

console.table(Object.fromEntries(runs.map((run) => [run.target.name, run])), ['read', 'refused', 'failed']);
process.exit(runs.some(({ failed }) => failed > 0) ? 1 : 0);
