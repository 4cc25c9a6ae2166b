// What a copy has to know of home's Slurm and of the user's login, apart from its own job.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { userInfo } from 'node:os';
import { addAbortSignal } from 'node:stream';
import { text as textOf } from 'node:stream/consumers';
import type { SlurmConfig, WaitingJob } from '@intertie/core';
import { maxBy } from 'es-toolkit';
import { LRUCache } from 'lru-cache';
import { runSlurm } from '../slurm/run-slurm.ts';

const FRESH_MS = 600_000;
const LOGIN_TIMEOUT_MS = 60_000;
/** A login's start-up files may print anything before the variables. */
const VARIABLES_BEGIN = 'intertie-variables-begin';

const answers = new LRUCache<string, Promise<string>>({ max: 100, ttl: FRESH_MS });

/** All tasks of an array ask the same questions. A failure is not remembered. */
function remembered(question: string, ask: () => Promise<string>): Promise<string> {
  const answer = answers.get(question) ?? ask();
  if (!answers.has(question)) answers.set(question, answer);
  answer.catch(() => answers.delete(question));
  return answer;
}

export async function slurmConfig(): Promise<SlurmConfig> {
  const text = await remembered('config', () => runSlurm('scontrol', ['show', 'config']));
  return Object.fromEntries([...text.matchAll(/^(\S+) += (.*)$/gm)].map(([, key, value]) => [key, value]));
}

export async function largestNode(partition: string): Promise<WaitingJob['largestNode']> {
  const words = ['--noheader', '--exact', `--partition=${partition}`, '--format=%c %Z'];
  const text = await remembered(`nodes ${partition}`, () => runSlurm('sinfo', words));
  const nodes = [...text.matchAll(/^(\d+) (\d+)/gm)].map(([, cpus, threads]) => ({
    cpus: Number(cpus),
    threadsPerCore: Number(threads),
  }));
  // A site may hide its nodes from users.
  return maxBy(nodes, ({ cpus }) => cpus) ?? { cpus: Number.POSITIVE_INFINITY, threadsPerCore: 1 };
}

/** With --export=ALL,NAME=VALUE, Slurm logs the user in with su(1), and adds the variables that the job lacks. */
export async function loginVariables(): Promise<Record<string, string>> {
  const text = await remembered('login', async () => {
    const { username, homedir, shell } = userInfo();
    const SHELL = shell ?? '/bin/sh';
    const env = {
      HOME: homedir,
      SHELL,
      USER: username,
      LOGNAME: username,
      MAIL: `/var/mail/${username}`,
      PATH: '/usr/local/bin:/usr/bin:/bin',
    };
    const options = { argv0: `-${SHELL.split('/').at(-1)}`, cwd: homedir, env, timeout: LOGIN_TIMEOUT_MS };
    const child = spawn(SHELL, ['-c', `echo ${VARIABLES_BEGIN}; /usr/bin/env -0`], {
      ...options,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    // A program that the login leaves running may keep the pipe open.
    const output = addAbortSignal(AbortSignal.timeout(LOGIN_TIMEOUT_MS), child.stdout);
    const [printed] = await Promise.all([textOf(output), once(child, 'exit')]);
    return printed;
  });
  const pairs = text.split(`${VARIABLES_BEGIN}\n`)[1]?.split('\0').slice(0, -1);
  if (!pairs) throw new Error('your login shell did not print its variables, which --export needs');
  return Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s, 2)));
}
