import { processInfo, quoted, UserError } from '@intertie/common';
import { powerOff } from '@intertie/execution';
import { LIMITS } from '@intertie/protocol';
import type { Testnet, TestnetSite } from '@intertie/sim-harness';
import { wholeNumber } from '../arguments/values.ts';
import { UsageError } from '../process/errors.ts';
import { interruptSignal } from '../process/interruption.ts';
import { INTERTIE } from '../process/own-programs.ts';
import { note } from '../terminal/print.ts';
import { openTestnet, siteMaker, TESTNET_DIR_OPTION, testnetDirOf } from '../testnet/open.ts';
import { printStatus } from '../testnet/status.ts';
import { addChaosCommand } from './chaos.ts';
import type { CliCommand } from './command.ts';
import { addTestnetControls } from './testnet-controls.ts';

const DEFAULT_CPUS = [1, 4, 4];

function cpuList(text: string): number[] {
  return text.split(',').map(wholeNumber(1, LIMITS.cpus));
}

export function addTestnetCommands(program: CliCommand): void {
  const parent = program.command('testnet').description('Run a federation of real daemons on this machine');

  parent
    .command('up')
    .description('Start the sites, named a, b, c and so on. Returns once they know each other.')
    .examples('testnet up --dir net --cpus 1,4,4')
    .option(...TESTNET_DIR_OPTION)
    .option('--cpus <list>', `the CPUs of each site, separated by commas (default: ${DEFAULT_CPUS})`, cpuList)
    .jsonOption()
    .action(async ({ cpus, json }, command) => {
      const [dir, signal] = [testnetDirOf(command), interruptSignal()];
      const testnet = (await import('@intertie/sim-harness')).Testnet.exists(dir)
        ? reopen(await openTestnet(command), cpus)
        : await create(dir, cpus ?? DEFAULT_CPUS);
      const stopped = testnet.sites.filter(({ state }) => state === 'stopped');
      await testnet.up(INTERTIE, signal).catch(async (error) => {
        // Only tasks that began during this command are ended, since a stopped site may still run older ones.
        await endTasks(stopped, processInfo(process.pid)?.startTicks);
        throw error;
      });
      await printStatus(testnet, json);
      if (!json) note(`To submit at site a: export INTERTIE_DIR=${quoted(testnet.site('a').dir)}`);
    });

  parent
    .command('down')
    .description(
      'Stop the sites and their tasks, and undo every fault. Their directories stay, and `up` carries on from there.',
    )
    .examples('testnet down --dir net')
    .option(...TESTNET_DIR_OPTION)
    .action(async (_options, command) => {
      const testnet = await openTestnet(command);
      await testnet.down();
      await endTasks(testnet.sites);
    });

  parent
    .command('status')
    .description('Show which sites run, how many peers each is connected to, and their faults.')
    .examples('testnet status --dir net')
    .option(...TESTNET_DIR_OPTION)
    .jsonOption()
    .action(async ({ json }, command) => printStatus(await openTestnet(command), json));

  addTestnetControls(parent);
  addChaosCommand(parent);
}

/** Tasks keep running after their daemon stops, so they have to be ended separately. */
async function endTasks(sites: TestnetSite[], sinceTicks?: number): Promise<void> {
  await Promise.all(sites.map(({ dir }) => powerOff(dir, sinceTicks)));
}

async function create(dir: string, cpus: number[]): Promise<Testnet> {
  const { MAX_TESTNET_SITES, Testnet } = await import('@intertie/sim-harness');
  if (cpus.length > MAX_TESTNET_SITES)
    throw new UsageError(`A testnet has at most ${MAX_TESTNET_SITES} sites. Give fewer --cpus.`);
  return Testnet.create(dir, cpus, await siteMaker());
}

function reopen(testnet: Testnet, cpus: number[] | undefined): Testnet {
  const present = testnet.sites.map((site) => site.cpus).join();
  if ((cpus?.join() ?? present) === present) return testnet;
  throw new UserError(
    `${testnet.dir} holds a testnet with --cpus ${present}. Leave out --cpus, or choose another --dir.`,
  );
}
