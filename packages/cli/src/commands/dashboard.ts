import type { Command } from 'commander';
import { defineCommand, JSON_OPTION } from '../arguments/define.ts';
import { connect, givenDir } from '../gateway/connection.ts';
import { note, print, printJson } from '../terminal/print.ts';

export function addDashboardCommand(program: Command): void {
  defineCommand(
    program,
    'dashboard [id]',
    "Print a link that signs a browser in to the site's dashboard. With an id, it opens at that job.",
    ['dashboard', 'dashboard 12'],
  )
    .option(...JSON_OPTION)
    .action(async (id: string | undefined, { json }, command) => {
      const client = await connect(command);
      const view = id === undefined ? '' : `jobs/${(await client.job(id)).id}`;
      const { code, expiresAt, secureUrl } = await client.signInCode();
      // With --dir the client talks to the private listener, whose port changes at each start, so the TLS address is
      // better.
      const base = (givenDir(command) && secureUrl) || client.url;
      // Browsers do not send a URL's fragment, so the code appears in no proxy's log.
      const url = `${base.replace(/\/+$/, '')}/#/${view}?code=${code}`;
      if (json) return printJson({ url, expiresAt });
      print(url);
      note('The link works once, within five minutes. Whoever opens it sees what you may see.');
    });
}
