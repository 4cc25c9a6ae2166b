import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { UserError } from '@intertie/common';
import { identityIn, identityProbe } from './identity-probe.ts';

/** The fingerprint that a machine would have if it ran from this directory. No earlier answer is reused. */
export async function fingerprintOfRoot(root: string): Promise<string | undefined> {
  const cacheDir = await mkdtemp(join(tmpdir(), 'intertie-system-'));
  const sandbox = [
    '--unshare-all',
    '--die-with-parent',
    '--ro-bind',
    root,
    '/',
    '--dev',
    '/dev',
    '--bind',
    cacheDir,
    '/tmp',
  ];
  const [program, ...words] =
    root === '/'
      ? ['/bin/sh', '-c', identityProbe(cacheDir)]
      : ['bwrap', ...sandbox, '/bin/sh', '-c', identityProbe('/tmp')];
  try {
    const { stdout } = await promisify(execFile)(program as string, words, { cwd: '/' });
    return identityIn(stdout).system;
  } catch (error) {
    const { stderr, code } = error as { stderr?: string; code?: unknown };
    throw new UserError(
      `The system in ${root} cannot be examined (${stderr?.trim() || `${program}: ${code}`}). It must be a whole root file system, and bubblewrap must work here.`,
    );
  } finally {
    await rm(cacheDir, { recursive: true, force: true });
  }
}
