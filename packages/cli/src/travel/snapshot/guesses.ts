// Follows a job's script, arguments and variables to the files and the software that it may use.
import { STARTUP_FILES } from '@intertie/core';
import { compact } from 'es-toolkit';
import { Scope } from '../../check/scope.ts';
import { isDirectory, realPathOf } from '../../environments/local-files.ts';
import { wantCondaEnvironments } from './conda.ts';
import { ModuleSystem, OF_MODULE_SYSTEM } from './modules.ts';
import { ScriptReader } from './script-reader.ts';
import type { WantedQueue } from './wanted-queue.ts';

const SEARCH_PATH = /(?<!MAN|INFO|^F|^CD)PATH$|^(R_LIBS(_USER|_SITE)?|PERL5LIB|CONDA_PREFIX|VIRTUAL_ENV)$/;
/** These say where the user has been, or lead to conda itself, which only some jobs run. */
const LEADS_NOWHERE = /^(_.*|OLDPWD|PWD|HOME|CONDA_(PYTHON_)?EXE|CONDA_PREFIX_\d+|MAMBA_.*)$/;
const LOGIN_SHELL = /^#!.*\s(-\w*l\w*|--login)\b/;
const LOGIN_FILES = ['~/.bash_profile', '~/.bash_login', '~/.profile'];
/** Programs look for these by themselves. */
const USUAL_PATHS: [program: RegExp, paths: string[]][] = [
  [/^(R|Rscript)$/, ['~/R/*/*', 'renv/library/*/*', '.Rprofile', '.Renviron']],
  [/^python[\d.]*$/, ['~/.local/lib/python*/site-packages']],
  [/^g?make$/, ['Makefile', 'makefile', 'GNUmakefile']],
  [/^git$/, ['.git']],
];

export interface Job {
  script: string;
  arguments: string[];
  env: Record<string, string>;
}

/** Adds all that the job leads to, and all that is queued already, to the queue's selection. */
export async function followJob(job: Job, queue: WantedQueue): Promise<{ compiles: boolean }> {
  const { script, env } = job;
  const positional = Object.fromEntries(job.arguments.map((word, at) => [at + 1, word]));
  const reader = new ScriptReader(queue, new Scope({ ...env, ...positional }));
  queue.add({ path: queue.workDir, priority: 'nearby', use: 'search' });
  await readStartupFiles(job, queue, reader);
  await reader.readScript(script, queue.workDir, 'needed');
  for (const word of job.arguments) queue.addWord(word.replace(/^-[\w-]+=/, ''), 'needed', 'read');
  await reader.readWords(job.arguments.join('\n'), [queue.workDir], 'likely', 'read');
  for (const [name, value] of Object.entries(env)) wantVariable(queue, name, value, SEARCH_PATH.test(name));

  const modules = new ModuleSystem(queue, env);
  const read = reader.readFile.bind(reader);
  // What a script runs may load modules or activate an environment in its turn.
  do {
    await queue.drain('needed', read);
    const variables = await modules.follow(reader.calls);
    for (const [name, value] of variables) wantVariable(queue, name, value, true);
    const paths = variables.flatMap(([name, value]) => (name === 'PATH' ? value : []));
    wantPrograms(queue, reader, [reader.scope.get('PATH'), ...paths].join(':').split(':'));
    wantCondaEnvironments(queue, reader.calls, { ...env, ...Object.fromEntries(variables) });
  } while (queue.hasNeeded);
  await queue.drain('likely', read);
  return { compiles: reader.compiles };
}

async function readStartupFiles(
  { script, env }: Job,
  queue: WantedQueue,
  reader: ScriptReader,
): Promise<void> {
  const isLogin = LOGIN_SHELL.test(script);
  // Only a shell that runs the site's files needs the software that they link to.
  for (const path of STARTUP_FILES)
    await queue.selection.add({ path, priority: isLogin ? 'needed' : 'nearby', use: 'whole' });
  if (isLogin) reader.calls.push({ program: '.', args: ['/etc/profile'] });
  for (const path of compact([...(isLogin ? LOGIN_FILES : []), env.BASH_ENV]))
    await reader.source(path, 'needed');
  // A user allows one file by itself because programs look for it, as conda does for ~/.condarc.
  for (const { path } of queue.selection.rules.rules.allowed)
    if (!isDirectory(path)) queue.add({ path, priority: 'nearby', use: 'open' });
}

function wantVariable(queue: WantedQueue, name: string, value: string, isSearched: boolean): void {
  if (LEADS_NOWHERE.test(name) || OF_MODULE_SYSTEM.test(name)) return;
  // Nearly every user of conda has `condabin` in PATH, and it holds nothing but conda.
  const paths = value.split(':').filter((path) => /^(~?|\.\.)\//.test(path) && !path.endsWith('/condabin'));
  for (const path of paths)
    if (isSearched) queue.addWord(path, 'needed', 'search');
    else queue.addWord(path, 'likely', isDirectory(path) ? 'exists' : 'read');
}

function wantPrograms(queue: WantedQueue, reader: ScriptReader, searchPath: string[]): void {
  for (const [program, paths] of USUAL_PATHS)
    if (reader.runs(program)) for (const path of paths) queue.addWord(path, 'needed', 'read');
  const dirs = [...new Set(searchPath)].filter((dir) => dir.startsWith('/') && isDirectory(dir));
  for (const name of new Set(reader.calls.map(({ program }) => program)))
    for (const dir of /^\w[^/]*$/.test(name) ? dirs : [])
      if (realPathOf(`${dir}/${name}`)) queue.addWord(name, 'needed', 'read', dir);
}
