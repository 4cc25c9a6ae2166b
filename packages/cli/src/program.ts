import manifest from '../../../package.json' with { type: 'json' };
import { baseProgram, run } from './command-line.ts';
import { addAllowCommand } from './commands/allow.ts';
import { addAuditCommands } from './commands/audit.ts';
import { addBackupCommands } from './commands/backup.ts';
import type { CliCommand } from './commands/command.ts';
import { addConformanceCommand } from './commands/conformance.ts';
import { addDoctorCommand } from './commands/doctor.ts';
import { addDrainCommands } from './commands/drain.ts';
import { addLoginCommands } from './commands/login.ts';
import { addPeerCommands } from './commands/peers.ts';
import { addPoolCommands } from './commands/pool.ts';
import { addResultCommands } from './commands/results.ts';
import { addSbatchCommand } from './commands/sbatch.ts';
import { addSimCommands } from './commands/sim.ts';
import { addSiteCommands } from './commands/site.ts';
import { addStatusCommands } from './commands/status.ts';
import { addStorageCommands } from './commands/storage.ts';
import { addSubmitCommands } from './commands/submit.ts';
import { addSystemImageCommands } from './commands/system-image.ts';
import { addTestnetCommands } from './commands/testnet.ts';
import { addTravelCommand } from './commands/travel.ts';
import { addUserCommands } from './commands/users.ts';

const FIRST_STEPS = `
Try it on this machine:
  intertie testnet up --dir net --cpus 1,4,4
  export INTERTIE_DIR=net/a
  intertie run --array 1-9 -- sh -c 'sleep 1; echo task {index} ran at $INTERTIE_SITE'
  intertie testnet down --dir net

Commands find their gateway through --dir, INTERTIE_DIR, INTERTIE_URL with INTERTIE_TOKEN, the login,
or /etc/intertie/client.toml.`;

/** Every command, ready to parse a command line or to be described in the manual. */
export function buildProgram(): CliCommand {
  const program = baseProgram()
    .description('Share compute grids between organisations, with no coordinator.')
    .version(manifest.version)
    .addHelpText('after', FIRST_STEPS);

  program.commandsGroup('Running jobs:');
  addSubmitCommands(program);
  addSbatchCommand(program);
  addAllowCommand(program);
  addStatusCommands(program);
  addTravelCommand(program);
  addResultCommands(program);
  addLoginCommands(program);
  addStorageCommands(program);
  program.commandsGroup('Running a site:');
  addSiteCommands(program);
  addPeerCommands(program);
  addDrainCommands(program);
  addUserCommands(program);
  addPoolCommands(program);
  addSystemImageCommands(program);
  addAuditCommands(program);
  addBackupCommands(program);
  addDoctorCommand(program);
  addTestnetCommands(program);
  addConformanceCommand(program);
  program.commandsGroup('Simulating:');
  addSimCommands(program);
  return program.helpCommand(true);
}

/** The program is run from here, because the bundle of main.ts has its own copies of the error classes. */
export function runAnyCommand(): Promise<void> {
  return run(buildProgram());
}
