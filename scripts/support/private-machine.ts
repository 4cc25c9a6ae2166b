// A machine within this one, for tests that need several Unix accounts. It shares this machine's /usr, and has its own
// network, processes, accounts, /home and /scratch. All its processes end with it.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, chownSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { quoted } from '@intertie/common';
import { execa } from 'execa';
import { LOOPBACK_UP } from './slurm-cluster.ts';

const PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const FIRST_UID = 20_001;

export interface RunOptions {
  /** By default the account's home directory. */
  cwd?: string;
  input?: string;
  timeoutMs?: number;
}

export interface Ran {
  stdout: string;
  stderr: string;
  exitCode: number | undefined;
}

export function privateMachineProblem(): string | undefined {
  return process.getuid?.() === 0 ? undefined : 'only root can make accounts for a test';
}

export class PrivateMachine {
  readonly #root: string;
  readonly #uids = new Map([['root', 0]]);
  #init: ChildProcess | undefined;

  constructor(readonly dir: string) {
    this.#root = join(dir, 'root');
  }

  /** `shown` maps paths within the machine to the files of this one that it sees there, read-only. */
  async boot(accounts: string[], shown: Record<string, string>): Promise<void> {
    mkdirSync(this.#root, { recursive: true });
    await execa('cp', ['-a', '/etc', this.#root]);
    for (const name of accounts) this.#addAccount(name);
    const namespaces = ['--net', '--mount', '--pid', '--ipc', '--fork', '--kill-child'];
    const init = spawn('unshare', [...namespaces, 'bash', '--norc', '-ec', bootScript(shown)], {
      cwd: this.#root,
      env: { PATH },
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.#init = init;
    await Promise.race([once(init.stdout, 'data'), once(init, 'exit')]);
    if (init.exitCode !== null) throw new Error('the private machine did not start');
    const [pid] = readFileSync(`/proc/${init.pid}/task/${init.pid}/children`, 'utf8').split(' ');
    writeFileSync(join(this.dir, 'login'), loginScript(Number(pid)), { mode: 0o755 });
  }

  async #shutDown(): Promise<void> {
    if (this.#init?.exitCode !== null) return;
    this.#init.stdin?.end();
    await once(this.#init, 'exit');
  }

  async remove(): Promise<void> {
    await this.#shutDown();
    await rm(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Where a path of the private machine lies on this one. */
  outside(path: string): string {
    return join(this.#root, path);
  }

  /** Writes a file, and makes its directory, as the account would. */
  write(account: string, path: string, content: string | Uint8Array, mode = 0o644): void {
    this.makeDir(account, dirname(path));
    writeFileSync(this.outside(path), content, { mode });
    this.#giveTo(account, this.outside(path));
  }

  makeDir(account: string, path: string, mode = 0o755): void {
    const first = mkdirSync(this.outside(path), { recursive: true, mode });
    for (let dir = this.outside(path); first && dir.length >= first.length; dir = dirname(dir))
      this.#giveTo(account, dir);
  }

  /** Runs the script in the account's login shell. */
  async attempt(
    account: string,
    script: string,
    { cwd, input = '', timeoutMs }: RunOptions = {},
  ): Promise<Ran> {
    const line = cwd ? `cd ${quoted(cwd)} || exit; ${script}` : script;
    const options = { input, reject: false, timeout: timeoutMs, maxBuffer: 2 ** 28 };
    const { stdout, stderr, exitCode } = await execa(join(this.dir, 'login'), [account, line], options);
    return { stdout, stderr, exitCode };
  }

  /** Like `attempt`, but it resolves to what the script printed, and rejects unless the script succeeded. */
  async run(account: string, script: string, options?: RunOptions): Promise<string> {
    const { stdout, stderr, exitCode } = await this.attempt(account, script, options);
    if (exitCode !== 0) throw new Error(`${account}: ${script}\nexited with ${exitCode}: ${stderr}`);
    return stdout;
  }

  #addAccount(name: string): void {
    const uid = FIRST_UID + this.#uids.size - 1;
    this.#uids.set(name, uid);
    appendFileSync(this.outside('/etc/passwd'), `${name}:x:${uid}:${uid}::/home/${name}:/bin/bash\n`);
    appendFileSync(this.outside('/etc/group'), `${name}:x:${uid}:\n`);
    for (const parent of ['/home', '/scratch']) {
      this.makeDir('root', parent);
      this.makeDir(name, `${parent}/${name}`, 0o700);
    }
  }

  #giveTo(account: string, path: string): void {
    const uid = this.#uids.get(account);
    if (uid === undefined) throw new Error(`the private machine has no account ${account}`);
    chownSync(path, uid, uid);
  }
}

/** The machine lasts until this script's stdin closes, so it also ends if the test's process dies. */
function bootScript(shown: Record<string, string>): string {
  const mounts = Object.entries(shown).map(([path, source]) => `show ${quoted(source, `.${path}`)}`);
  return `${LOOPBACK_UP}
mount --bind . .
cd "$PWD"
show() {
  if [ -d "$1" ]; then mkdir -p "$2"; else install -D /dev/null "$2"; fi
  mount --bind -o ro "$1" "$2"
}
mkdir -p dev sys proc run root var/tmp tmp previous
chmod 1777 tmp var/tmp
for name in bin sbin lib lib32 lib64; do
  if [ -L "/$name" ]; then cp -P "/$name" .; elif [ -d "/$name" ]; then show "/$name" "$name"; fi
done
for name in usr var/lib var/cache; do show "/$name" "$name"; done
${mounts.join('\n')}
mount --rbind /dev dev
mount -t tmpfs shm dev/shm
mount --rbind /sys sys
mount -t proc proc proc
pivot_root . previous
umount --lazy /previous
rmdir /previous
echo ready
read -r || :`;
}

/** `login ACCOUNT SCRIPT` runs the script as a fresh login of that account would. */
function loginScript(initPid: number): string {
  return `#!/bin/sh
home=/home/$1
[ "$1" != root ] || home=/root
umask 022
exec nsenter --target ${initPid} --net --mount --pid --ipc setpriv --reuid "$1" --regid "$1" --init-groups \\
  env -i --chdir="$home" HOME="$home" USER="$1" LOGNAME="$1" SHELL=/bin/bash LANG=C.UTF-8 PATH=${PATH} bash -lc "$2"
`;
}
