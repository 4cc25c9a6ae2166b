import { UserError } from '@intertie/api';
import { LIMITS } from '@intertie/protocol';
import type { Testnet } from '@intertie/sim-harness';
import type { Command } from 'commander';
import { UsageError } from '../errors.ts';
import { note, print, printJson, table } from '../terminal/print.ts';
import { whole } from '../values.ts';
import { define, JSON_OPTION } from './define.ts';

const DEFAULT_CPUS = [1, 4, 4];
const DIR_OPTION = ['--dir <dir>', "the testnet's directory, which holds one for each site"] as const;

function cpuList(text: string): number[] {
  return text.split(',').map(whole(1, LIMITS.cpus));
}

/** Never INTERTIE_DIR, which names a site. */
function testnetDirOf(command: Command): string {
  const dir = command.opts().dir ?? command.optsWithGlobals().dir;
  if (dir) return dir;
  throw new UsageError("Give the testnet's directory with --dir.");
}

export function addTestnetCommands(program: Command): void {
  const parent = program.command('testnet').description('Run a federation of real daemons on this machine');

  define(
    parent,
    'up',
    'Start the sites, named a, b, c and so on. Returns once they know each other.',
    ['testnet up --dir net --cpus 1,4,4'],
    DIR_OPTION,
  )
    .option('--cpus <list>', `one site for each number (default: ${DEFAULT_CPUS})`, cpuList)
    .option(...JSON_OPTION)
    .action(async ({ cpus, json }, command) => {
      const dir = testnetDirOf(command);
      const testnet = (await import('@intertie/sim-harness')).Testnet.exists(dir)
        ? await reopen(dir, cpus)
        : await create(dir, cpus ?? DEFAULT_CPUS);
      await testnet.up([process.execPath, process.argv[1] ?? '']);
      await report(testnet, json);
      if (!json)
        note(`To submit at site a: export INTERTIE_DIR='${testnet.sites[0]?.dir.replaceAll("'", "'\\''")}'`);
    });

  define(
    parent,
    'down',
    'Stop the sites and their tasks. Their directories stay, and `up` carries on from there.',
    ['testnet down --dir net'],
    DIR_OPTION,
  ).action(async (_options, command) => {
    const testnet = await open(testnetDirOf(command));
    const [{ powerOff }] = await Promise.all([import('@intertie/daemon'), testnet.down()]);
    await Promise.all(testnet.sites.map(({ dir }) => powerOff(dir)));
  });

  define(
    parent,
    'status',
    'Show which sites run, and how many peers each is connected to.',
    ['testnet status --dir net'],
    DIR_OPTION,
  )
    .option(...JSON_OPTION)
    .action(async ({ json }, command) => report(await open(testnetDirOf(command)), json));
}

async function open(dir: string): Promise<Testnet> {
  return (await import('@intertie/sim-harness')).Testnet.open(dir);
}

async function create(dir: string, cpus: number[]): Promise<Testnet> {
  const { MAX_TESTNET_SITES, Testnet } = await import('@intertie/sim-harness');
  if (cpus.length > MAX_TESTNET_SITES)
    throw new UsageError(`A testnet has at most ${MAX_TESTNET_SITES} sites. Give fewer --cpus.`);
  const { initSite, sandboxProblem } = await import('@intertie/daemon');
  const problem = await sandboxProblem();
  if (problem) note(`Tasks will run with no sandbox (isolation = "none"), since ${problem}.`);
  return Testnet.create(dir, cpus, (siteDir, plan) =>
    initSite(siteDir, { ...plan, isolation: problem && 'none' }),
  );
}

async function reopen(dir: string, cpus: number[] | undefined): Promise<Testnet> {
  const testnet = await open(dir);
  const present = testnet.sites.map((site) => site.cpus).join();
  if ((cpus?.join() ?? present) === present) return testnet;
  throw new UserError(
    `${dir} holds a testnet with --cpus ${present}. Leave out --cpus, or choose another --dir.`,
  );
}

async function report({ sites }: Testnet, json: boolean): Promise<void> {
  const rows = await Promise.all(
    sites.map(async ({ name, dir, cpus, pid, client }) => {
      const peers = await client.peers().catch(() => []);
      return {
        name,
        dir,
        cpus,
        running: pid !== undefined,
        pid: pid ?? null,
        connectedPeers: peers.filter(({ connected }) => connected).length,
      };
    }),
  );
  if (json) return printJson(rows);
  const cells = rows.map(({ name, cpus, running, pid, connectedPeers, dir }) => [
    name,
    cpus,
    running ? 'running' : 'stopped',
    pid,
    connectedPeers,
    dir,
  ]);
  print(...table(['SITE', 'CPUS', 'STATE', 'PID', 'PEERS', 'DIRECTORY'], cells));
}
