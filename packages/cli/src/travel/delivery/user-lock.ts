import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { privateDirectory, type TravelState } from '../state/travel-state.ts';
import { lockDir } from './layout.ts';
import { LOCK_FUNCTIONS } from './scripts/lock.ts';

const WAIT_SECONDS = 120;

/** The shell lets go when its input ends, as it does if this process dies. */
const HOLDER = `${LOCK_FUNCTIONS}
trap '' PIPE
take_lock "$1" ${WAIT_SECONDS} || exit
echo
read -r _
release_lock`;

/** Runs `work` while none of the user's deliveries does, on any node. One that a dead job left half done is finished first. */
export async function withUserLock<Result>(
  state: TravelState,
  work: () => Result | Promise<Result>,
): Promise<Result> {
  privateDirectory(state.userDir);
  const holder = spawn('/bin/sh', ['-c', HOLDER, 'sh', lockDir(state)], {
    cwd: '/',
    env: { PATH: '/usr/bin:/bin' },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  holder.stdin.on('error', () => undefined);
  const exited = once(holder, 'exit');
  const isHeld = await Promise.race([once(holder.stdout, 'data').then(() => true), exited.then(() => false)]);
  if (!isHeld) throw new Error(`${lockDir(state)} could not be taken within ${WAIT_SECONDS} s`);
  try {
    return await work();
  } finally {
    holder.stdin.end();
    await exited;
  }
}
