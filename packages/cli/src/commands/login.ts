import { Client, urlProblem } from '@intertie/api';
import { UserError } from '@intertie/common';
import type { Command } from 'commander';
import { defineCommand } from '../arguments/define.ts';
import { isToken, readCaCertificate, readToken } from '../gateway/credentials.ts';
import { forgetLogin, hasLogin, loginPath, saveLogin } from '../gateway/saved-login.ts';
import { UsageError } from '../process/errors.ts';
import { note, print } from '../terminal/print.ts';

const OVERRIDES = ['INTERTIE_DIR', 'INTERTIE_URL'];

export function addLoginCommands(program: Command): void {
  defineCommand(
    program,
    'login <url>',
    'Use a gateway from now on. It asks for your token, or reads it from stdin.',
    [
      'login https://gateway.example.org:4851',
      'login https://gateway.example.org:4851 --ca site-ca.pem < token.txt',
    ],
    null,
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

  defineCommand(
    program,
    'logout',
    'Forget the login. The token itself works until it is revoked.',
    ['logout'],
    null,
  ).action(() => {
    if (!hasLogin()) note('You were not logged in.');
    forgetLogin();
  });
}
