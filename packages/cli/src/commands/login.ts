import { rmSync } from 'node:fs';
import { Client, urlProblem } from '@intertie/api';
import { UserError } from '@intertie/common';
import type { ClientConfig } from '../gateway/client-config.ts';
import { givenDir } from '../gateway/connection.ts';
import { isToken, readCaCertificate, readToken } from '../gateway/credentials.ts';
import { hasLogin, loginPath, saveLogin } from '../gateway/saved-login.ts';
import { UsageError } from '../process/errors.ts';
import { note, print, printJson } from '../terminal/print.ts';
import type { CliCommand } from './command.ts';

const OVERRIDES = ['INTERTIE_DIR', 'INTERTIE_URL'];

export function addLoginCommands(program: CliCommand): void {
  program
    .command('login <url>')
    .description('Use a gateway from now on. It asks for your token, or reads it from stdin.')
    .examples(
      'login https://gateway.example.org:4851',
      'login https://gateway.example.org:4851 --ca site-ca.pem < token.txt',
    )
    .option('--ca <file>', "the certificate of the site's own CA, if it has one (default: $INTERTIE_CA)")
    .action(async (address: string, { ca: caPath = process.env.INTERTIE_CA }) => {
      const url = (address.includes('://') ? address : `https://${address}`).replace(/\/+$/, '');
      const problem = urlProblem(url);
      if (problem) throw new UsageError(`The address ${problem}.`);
      const ca = caPath ? readCaCertificate(caPath) : undefined;
      const token = await readToken();
      if (!isToken(token))
        throw new UserError(
          'That is not a token. Give the one word that `intertie users add` printed for you.',
        );

      const { name, user } = await new Client({ url, token, ca }).site();
      saveLogin({ url, token, ca });
      print(`Logged in to ${name} as ${user}. The token is kept in ${loginPath()}.`);
      const override = OVERRIDES.find((variable) => process.env[variable]);
      if (override) note(`${override} is set, and goes before the login. Unset it to use this one.`);
    });

  program
    .command('logout')
    .description('Forget the login. The token itself works until it is revoked.')
    .examples('logout')
    .action(() => {
      if (!hasLogin()) note('You were not logged in.');
      rmSync(loginPath(), { force: true });
    });

  program
    .siteCommand('client-config')
    .description("Print the site-wide file by which the cluster's users reach this gateway with no token.")
    .examples('client-config > /etc/intertie/client.toml')
    .gatewayAction(async (client) => {
      const { uid, port, secureUrl, mungeSocket } = await client.accountSettings();
      if (port === 0)
        throw new UserError("The API's port changes at each start. Set api.listen, and restart the daemon.");
      const settings: ClientConfig = { url: secureUrl ?? client.url, uid, munge_socket: mungeSocket };
      for (const [key, value] of Object.entries(settings))
        if (value !== undefined) print(`${key} = ${JSON.stringify(value)}`);
      if (!secureUrl) note('The API has no TLS, so only users on this machine can reach it.');
    });

  program
    .siteCommand('dashboard [id]')
    .description(
      "Print a link that signs a browser in to the site's dashboard. With an id, it opens at that job.",
    )
    .examples('dashboard', 'dashboard 12')
    .jsonOption()
    .gatewayAction(async (client, id: string | undefined, { json }, command) => {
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
