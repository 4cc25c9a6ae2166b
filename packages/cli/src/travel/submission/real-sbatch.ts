// Runs the real sbatch as the caller would have.
import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { environmentFor, isCallUtf8, namedDescriptors } from './caller.ts';
import { DEFINE_KEEP, execWithKeptIfAble, keepVariablesOf, takeArgumentsOf } from './exact-environment.ts';

const PASSED_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'] as const;
const JOB_ID_LINE = /^(?:Submitted batch job (\d+)(?: on cluster \S+)?|(\d+)(?:;\S+)?)$/;
const INFORMATION = /^sbatch: (?!error:|fatal:)/;

export interface SbatchRun {
  words: string[];
  /** Takes the place of stdin. */
  input?: Buffer;
  /** Hides what --quiet hides. That option itself would hide the job's id from us too. */
  isQuiet?: boolean;
  /** With --wait, this is called long before sbatch ends. */
  onJobId?(id: string): void;
}

export type Ending = [code: number | null, signal: NodeJS.Signals | null];

export async function runSbatch(path: string, run: SbatchRun): Promise<Ending> {
  const { input, isQuiet, onJobId } = run;
  const child = start(path, run);
  const passOn = (signal: NodeJS.Signals): boolean => child.kill(signal);
  for (const signal of PASSED_SIGNALS) process.on(signal, passOn);
  child.stdin?.on('error', () => undefined).end(input);
  if (child.stdout) {
    if (!isQuiet) child.stdout.on('data', (bytes) => process.stdout.write(bytes));
    process.stdout.on('error', () => undefined);
    createInterface(child.stdout).on('line', (line) => {
      const [, said, parsable] = JOB_ID_LINE.exec(line) ?? [];
      const id = said ?? parsable;
      if (id) onJobId?.(id);
    });
  }
  if (child.stderr)
    createInterface(child.stderr).on(
      'line',
      (line) => INFORMATION.test(line) || process.stderr.write(`${line}\n`),
    );
  const ending = await once(child, 'close');
  for (const signal of PASSED_SIGNALS) process.off(signal, passOn);
  return ending as Ending;
}

function start(path: string, { words, input, isQuiet, onJobId }: SbatchRun): ChildProcess {
  const stdio: StdioOptions = [input, onJobId, isQuiet].map((isOurs) => (isOurs ? 'pipe' : 'inherit'));
  const named = namedDescriptors(words);
  for (let at = 3; at <= Math.max(...named); at++) stdio.push(named.includes(at) ? at : 'ignore');
  if (isCallUtf8()) return spawn(path, words, { argv0: 'sbatch', env: environmentFor(path), stdio });
  // Only a shell can pass on other bytes, and it reads them from this process. `words` end our own command line.
  const script = `${DEFINE_KEEP}
${keepVariablesOf('$PPID')}
${takeArgumentsOf('$PPID')}
shift $(($# - ${words.length}))
${execWithKeptIfAble('"$0" "$@"')}`;
  return spawn('/bin/sh', ['-c', script, path], { stdio });
}
