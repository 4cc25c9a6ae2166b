// Drives the built command as a user would. Shared by the demonstration and the benchmarks.
import { spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const INTERTIE = fileURLToPath(new URL('../dist/intertie.js', import.meta.url));

/**
 * Gives `use` a working directory and an `intertie` that talks to site a of a new testnet, and
 * removes both afterwards, on Ctrl-C too.
 */
export async function withTestnet(cpus, use) {
  const root = mkdtempSync(join(tmpdir(), 'intertie-'));
  const [net, dir] = [join(root, 'net'), join(root, 'work')];
  const env = { ...process.env, INTERTIE_DIR: join(net, 'a') };
  mkdirSync(dir);

  /** Resolves to what it printed, and rejects unless it succeeded. */
  function intertie(...words) {
    const child = spawn(process.execPath, [INTERTIE, ...words], {
      cwd: dir,
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const chunks = [];
    child.stdout.on('data', (chunk) => chunks.push(chunk));
    return new Promise((resolve, reject) =>
      child.on('close', (code) => {
        const printed = Buffer.concat(chunks).toString().trimEnd();
        if (code === 0) resolve(printed);
        else reject(new Error(`intertie ${words[0]} did not succeed. ${printed}`));
      }),
    );
  }

  // Ctrl-C ends the command under way, and the failure of that leads to the clean-up.
  const carryOn = () => {};
  process.on('SIGINT', carryOn);
  try {
    const sites = JSON.parse(await intertie('testnet', 'up', '--dir', net, '--cpus', cpus.join(), '--json'));
    return await use({ intertie, dir, root, sites });
  } finally {
    await intertie('testnet', 'down', '--dir', net).catch(() => {});
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    process.off('SIGINT', carryOn);
  }
}
