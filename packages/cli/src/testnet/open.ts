import { sandboxProblem } from '@intertie/execution';
import type { Testnet } from '@intertie/sim-harness';
import type { Command } from 'commander';
import { UsageError } from '../process/errors.ts';
import { note } from '../terminal/print.ts';

export const TESTNET_DIR_OPTION = [
  '--dir <dir>',
  "the testnet's directory, which holds one for each site",
] as const;

/** INTERTIE_DIR is not used here, because it names a site and not a testnet. */
export function givenTestnetDir(command: Command): string | undefined {
  return command.opts().dir ?? command.optsWithGlobals().dir;
}

export function testnetDirOf(command: Command): string {
  const dir = givenTestnetDir(command);
  if (dir) return dir;
  throw new UsageError("Give the testnet's directory with --dir.");
}

export async function openTestnet(command: Command): Promise<Testnet> {
  const dir = testnetDirOf(command);
  return (await import('@intertie/sim-harness')).Testnet.open(dir);
}

/** Returns the function that makes each site. Where no sandbox works, the sites get none, and the user is told. */
export async function siteMaker(): Promise<Parameters<typeof Testnet.create>[2]> {
  const { initSite } = await import('@intertie/daemon');
  const problem = await sandboxProblem();
  if (problem) note(`Tasks will run with no sandbox (isolation = "none"), since ${problem}.`);
  return (siteDir, plan) => initSite(siteDir, { ...plan, isolation: problem && 'none' });
}
