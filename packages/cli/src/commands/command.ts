import type { Client } from '@intertie/api';
import { Command } from 'commander';
import { connect } from '../gateway/connection.ts';

export const DIR_OPTION = ['--dir <dir>', "the site's directory (default: $INTERTIE_DIR)"] as const;

/** Commander's `Command`, with a method for each thing that many of Intertie's commands have in common. */
export class CliCommand extends Command {
  override createCommand(name?: string): CliCommand {
    return new CliCommand(name);
  }

  /** Adds a subcommand that works on one site, and so takes --dir. */
  siteCommand(usage: string): CliCommand {
    return this.command(usage).option(...DIR_OPTION);
  }

  examples(...lines: string[]): this {
    return this.addHelpText('after', `\nExamples:\n${lines.map((line) => `  intertie ${line}`).join('\n')}`);
  }

  jsonOption(): this {
    return this.option('--json', 'print JSON');
  }

  /** Like `action`, but it connects to the gateway first, and passes the client before the other arguments. */
  gatewayAction(
    action: (client: Client, ...args: Parameters<Parameters<Command['action']>[0]>) => unknown,
  ): this {
    return this.action(async (...args) => void (await action(await connect(this), ...args)));
  }
}
