// Drives the built command as a user would.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SITE_FILES } from '@intertie/common';
import { execa } from 'execa';
import { interrupted, withCleanup } from './cleanup.ts';

export const INTERTIE = fileURLToPath(new URL('../../dist/intertie.js', import.meta.url));

/** As `testnet up --json` prints it. */
export interface Site {
  name: string;
  cpus: number;
  dir: string;
  pid: number;
}

/** Resolves to what the command printed, and rejects unless it succeeded. */
type Command = (...words: string[]) => Promise<string>;

export interface RunningTestnet<Sites = Site[]> {
  /** Runs in `dir`, and talks to site a. */
  intertie: Command;
  /** Runs `intertie testnet` on this testnet. */
  testnet: Command;
  /** Stops all sites, changes each one's intertie.toml, and starts them again. */
  reconfigure(edit: (toml: string, site: Site) => string): Promise<void>;
  dir: string;
  sites: Sites;
}

/** The commands that run in `dir` keep their index of files here, so that each testnet begins with none. */
export function cacheDirOf(dir: string): string {
  return join(dir, '../cache');
}

/** Starts one site for each number of CPUs. Stops them and removes their files afterwards, also after a signal. */
export function withTestnet<T, const Cpus extends readonly number[]>(
  cpus: Cpus,
  use: (net: RunningTestnet<{ -readonly [At in keyof Cpus]: Site }>) => Promise<T>,
): Promise<T> {
  const root = mkdtempSync(join(tmpdir(), 'intertie-'));
  const [net, dir] = [join(root, 'net'), join(root, 'work')];
  mkdirSync(dir);
  const env = { INTERTIE_DIR: join(net, 'a'), XDG_CACHE_HOME: cacheDirOf(dir) };
  const node = execa({ cwd: dir, env, stdin: 'ignore', stderr: 'inherit', maxBuffer: 2 ** 29 });
  const running = new Set<Promise<unknown>>();

  const intertie: Command = async (...words) => {
    interrupted.throwIfAborted();
    const command = node(process.execPath, [INTERTIE, ...words], { cancelSignal: interrupted });
    running.add(command);
    return (await command.finally(() => running.delete(command))).stdout;
  };
  const testnet: Command = (...words) => intertie('testnet', ...words, '--dir', net);

  return withCleanup(
    async () => {
      const sites = JSON.parse(await testnet('up', '--cpus', cpus.join(), '--json'));
      const reconfigure: RunningTestnet['reconfigure'] = async (edit) => {
        await testnet('down');
        for (const site of sites) {
          const path = join(site.dir, SITE_FILES.config);
          writeFileSync(path, edit(readFileSync(path, 'utf8'), site));
        }
        await testnet('up');
      };
      return use({ intertie, testnet, reconfigure, dir, sites });
    },
    async () => {
      // A command under way could start a daemon after `down` has looked for them.
      await Promise.allSettled(running);
      const down = [INTERTIE, 'testnet', 'down', '--dir', net];
      // Detached, so that a second Ctrl-C does not reach it.
      await execa(process.execPath, down, { detached: true, reject: false });
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  );
}
