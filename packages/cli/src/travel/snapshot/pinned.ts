// Whoever may write in a directory can swap it for a link after we have judged its path. So each path is opened first,
// and used only if the kernel confirms that the open file lies at that very path.
import { closeSync, constants, fstatSync, openSync, readlinkSync, readSync } from 'node:fs';
import { attempt } from 'es-toolkit';

/** This flag of open(2) needs no right to read, as for a /home of mode 711. Node has no name for it. */
const O_PATH = 0o10000000;

function openPinned(path: string, flags: number): number {
  const descriptor = openSync(path, flags | constants.O_NOFOLLOW);
  if (attempt(() => readlinkSync(`/proc/self/fd/${descriptor}`))[1] === path) return descriptor;
  closeSync(descriptor);
  throw new Error(`${path} was moved while it was being read.`);
}

/** `use` gets a path that leads to the directory whatever is renamed meanwhile. */
export async function inDirectory<Result>(
  dir: string,
  use: (pinned: string) => Result | Promise<Result>,
): Promise<Result> {
  const descriptor = openPinned(dir, O_PATH | constants.O_DIRECTORY);
  try {
    return await use(`/proc/self/fd/${descriptor}/`);
  } finally {
    closeSync(descriptor);
  }
}

/** Opens a regular file by its real path, and never waits for a pipe that has taken its place. */
export function openFile(path: string): number {
  const descriptor = openPinned(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
  if (fstatSync(descriptor).isFile()) return descriptor;
  closeSync(descriptor);
  throw new Error(`${path} is no longer a file.`);
}

/** At most the first `bytes` of a file, or undefined if it cannot be read. */
export function headOf(path: string, bytes: number): Buffer | undefined {
  const [, head] = attempt(() => {
    const [descriptor, buffer] = [openFile(path), Buffer.allocUnsafe(bytes)];
    try {
      return buffer.subarray(0, readSync(descriptor, buffer));
    } finally {
      closeSync(descriptor);
    }
  });
  return head ?? undefined;
}
