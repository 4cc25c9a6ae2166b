import { execFile } from 'node:child_process';
import { mkdir, rm, statfs, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);

/** This prefix gives a command its own mounts, which need no root and vanish when its processes end. */
export const WITH_OWN_MOUNTS = ['unshare', '--user', '--map-root-user', '--mount'] as const;
const NORMAL_SIZE_BYTES = 2 ** 32;
/** A disk cannot shrink below what it holds, and its contents are still growing. */
const SLACK_BYTES = 16 * 2 ** 20;

/** Why no disk can be made here, or undefined if one can. */
export async function smallDiskProblem(): Promise<string | undefined> {
  const [program, ...words] = WITH_OWN_MOUNTS;
  try {
    await run(program, [...words, 'mount', '-t', 'tmpfs', 'tmpfs', tmpdir()]);
    return undefined;
  } catch (error) {
    const { stderr, message } = error as Error & { stderr?: string };
    return `no mount namespace can be made (${stderr?.trim() || message})`;
  }
}

/** A tmpfs that can be filled to its last block. The process must run under WITH_OWN_MOUNTS. */
export class SmallDisk {
  private constructor(readonly dir: string) {}

  static async mount(dir: string): Promise<SmallDisk> {
    await mkdir(dir, { recursive: true });
    await run('mount', ['-t', 'tmpfs', '-o', `size=${NORMAL_SIZE_BYTES},mode=700`, 'tmpfs', dir]);
    return new SmallDisk(dir);
  }

  async fill(): Promise<void> {
    const { blocks, bfree, bsize } = await statfs(this.dir);
    await this.#resize((blocks - bfree) * bsize + SLACK_BYTES);
    await this.topUp();
  }

  /** Fills whatever space has been freed since the last call. */
  async topUp(): Promise<void> {
    await writeFile(this.#fillerPath, endlessZeros(), { flag: 'a' }).catch((error) => {
      if (error.code !== 'ENOSPC') throw error;
    });
  }

  async free(): Promise<void> {
    await this.#resize(NORMAL_SIZE_BYTES);
    await rm(this.#fillerPath, { force: true });
  }

  /** Leaves a copy of the disk's files at the mount point. */
  async unmountKeepingFiles(): Promise<void> {
    const script = 'cp -a "$1" "$1.kept" && umount -l "$1" && mv -T "$1.kept" "$1"';
    await run('sh', ['-c', script, 'sh', this.dir]);
  }

  async unmount(): Promise<void> {
    await run('umount', ['-l', this.dir]);
  }

  get #fillerPath(): string {
    return join(this.dir, 'ballast');
  }

  async #resize(bytes: number): Promise<void> {
    await run('mount', ['--options-mode', 'ignore', '-o', `remount,size=${bytes}`, this.dir]);
  }
}

function* endlessZeros(): Generator<Uint8Array> {
  for (const zeros = new Uint8Array(2 ** 20); ; ) yield zeros;
}
