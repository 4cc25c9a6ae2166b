import { print, printJson } from '../terminal/print.ts';
import { travelSummaryLines } from '../views/travel-summary.ts';
import type { CliCommand } from './command.ts';

export function addTravelCommand(program: CliCommand): void {
  program
    .siteCommand('travel')
    .description(
      "Show how many of your Slurm jobs travelled, and why the others did not. An administrator sees everyone's.",
    )
    .examples('travel', 'travel --user ada --json')
    .option('--user <name>', "count only this user's jobs (for administrators)")
    .jsonOption()
    .gatewayAction(async (client, { user, json }) => {
      const summary = await client.travelSummary(user);
      if (json) printJson(summary);
      else print(...travelSummaryLines(summary));
    });
}
