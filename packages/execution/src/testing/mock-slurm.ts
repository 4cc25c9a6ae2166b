import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { scratchDir } from '../../../files/src/testing/scratch.ts';
import { slurmBackend } from '../batch/slurm/definition.ts';
import { AttemptDir } from '../spool/attempt-dir.ts';
import { backendOptions, launch, startBackend } from './site.ts';

export const ONE_CPU = { cpus: 1, memoryBytes: 0, gpus: 0, tags: [] };

export const nodeLine = (name, { cpus = 2, state = 'idle', partition = 'main*', available = 'up' } = {}) =>
  `${name}|${partition}|0/${cpus}/0/${cpus}|1000|0|(null)|gpu:0|${state}|infinite|${available}|`;

/** The Slurm back end, on commands that print what the test tells them to. No job runs, and time passes on request. */
export async function mockSlurm({ nodes = [nodeLine('n1')], toml = '' } = {}) {
  const bin = scratchDir();
  const put = (name, text) => {
    writeFileSync(join(bin, 'new'), text, { mode: 0o755 });
    renameSync(join(bin, 'new'), join(bin, name));
  };
  const linesOf = (name) =>
    existsSync(join(bin, name)) ? readFileSync(join(bin, name), 'utf8').split('\n').filter(Boolean) : [];
  const program = (name, script) => put(name, `#!/bin/sh\ncd ${bin}\n${script}\n`);
  program('sinfo', 'cat nodes; echo . >>polls');
  program('squeue', 'case $* in *--user=*) cat own ;; *) cat queue ;; esac');
  program('scancel', ':');
  program('sbatch', 'echo "$*" >>submitted; . ./answer; wc -l <submitted');
  for (const name of ['own', 'queue', 'answer']) put(name, '');
  put('nodes', nodes.join('\n'));

  const options = await backendOptions(`[slurm]\nbin = "${bin}"\npoll = "200ms"\n${toml}`, 'none');
  let skippedMs = 0;
  const warnings = [];
  const log = { info: () => undefined, error: () => undefined, warn: (fields) => warnings.push(fields) };
  const clock = {
    defer: setImmediate,
    now: () => ({ monotonicMs: performance.now() + skippedMs, wallMs: Date.now() + skippedMs }),
  };
  let problem = null;
  const site = await startBackend({
    open: async (onUpdate) => {
      const opened = await slurmBackend.open({ ...options, log, clock, onUpdate });
      problem = opened.problem;
      return opened;
    },
  });
  const jobs = new Map();
  const submissions = (key) => linesOf('submitted').filter((line) => line.includes(`:${key} `));
  const dirOf = (key) => new AttemptDir(join(options.spoolDir, 'tasks', key));
  return {
    ...site,
    warnings,
    problem,
    submissions,
    dirOf,
    submit: (key, more = {}) => site.backend.submit(launch(key, 'true', { needs: ONE_CPU, ...more })),
    outcomeOf: (key) => site.changes.find((change) => change.key === key && change.outcome)?.outcome,
    guestCpus: () =>
      site.backend.capacity().forGuests.gaps.reduce((all, gap) => all + gap.cpus * gap.nodes, 0),
    setNodes: (...lines) => put('nodes', lines.join('\n')),
    /** Shell that sbatch runs before it accepts a job. */
    setAnswer: (script) => put('answer', script),
    skip: (ms) => {
      skippedMs += ms;
    },
    /** Resolves once a listing that began after the call has been acted on. */
    async polled() {
      const before = linesOf('polls').length;
      await expect.poll(() => linesOf('polls').length).toBeGreaterThan(before + 2);
    },
    /** Waits for the job to be submitted, and from then on lists it in `state`. */
    async list(key, state, { reason = 'None', elapsed = '0:00', node = '' } = {}) {
      await expect.poll(() => submissions(key)).not.toEqual([]);
      const line = submissions(key).at(-1);
      const [id, name] = [linesOf('submitted').lastIndexOf(line) + 1, /--job-name=(\S+)/.exec(line)[1]];
      jobs.set(key, {
        own: `${id}|${state}|${elapsed}|${node}|${name}|${reason}\n`,
        queue: /PENDING|RUNNING/.test(state)
          ? `${id}|${state}|1|N/A|UNLIMITED|${elapsed}|main|${reason}\n`
          : '',
      });
      for (const file of ['own', 'queue']) put(file, [...jobs.values()].map((job) => job[file]).join(''));
    },
    /** Writes the files that the job's wrapper would have written. */
    record(key, files) {
      for (const [part, text] of Object.entries(files)) writeFileSync(dirOf(key).path(part), text);
    },
  };
}

export const STARTED = { claim: '1 10.0\n', ready: '\n', stdout: '', stderr: '' };
