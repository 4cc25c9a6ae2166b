import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { endingOf } from '../attempt/ending.ts';
import { openAttempts } from '../backend/open-attempts.ts';
import { killProcessTree } from '../local/runner/process-table.ts';
import { wrapperScript } from '../scripts/wrapper.ts';
import { storeMounts } from './mounts.ts';
import { backendOptions } from './site.ts';

export const needing = (more) => ({ needs: { cpus: 1, memoryBytes: 0, gpus: 0, tags: [], ...more } });

/**
 * Returns the site's directory, and a function that runs one task there to its end, with a real wrapper and no back
 * end around it. Its `trees` are as for `storeMounts`, and its `env` is that of the task's machine.
 */
export async function siteWith(name, supervisor, { tags = () => ({}), network = false } = {}) {
  const io = await backendOptions('', name);
  const { spoolDir } = io;
  const attempts = await openAttempts(io, supervisor, { network, tags: tags(spoolDir) });
  const { runtime } = attempts;
  const run = async (given, { gpus = [], env = {}, trees, spansNodes } = {}) => {
    const task = trees
      ? { ...given, mounts: await storeMounts(io.blobStores.inputs(given.supplier), trees) }
      : given;
    const attempt = attempts.add(task);
    const { dir } = attempt;
    const files = (launcher) => ({ wrapper: wrapperScript(dir, launcher, task) });
    await attempt.prepare({ gpus, spansNodes, files });
    const options = {
      cwd: dir.root,
      env: { PATH: process.env.PATH, ...env },
      detached: true,
      stdio: 'ignore',
    };
    const shell = spawn('sh', ['wrapper'], options);
    onTestFinished(() => killProcessTree(shell.pid));
    await once(shell, 'exit');
    return { attempt, dir, stdout: dir.read('stdout'), stderr: dir.read('stderr'), ...endingOf(task, dir) };
  };
  return { ...io, runtime, run };
}
