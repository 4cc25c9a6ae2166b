import { UserError } from '@intertie/common';

export function listenError(address: string, setting: string, code: string): UserError {
  const cause =
    code === 'EADDRINUSE'
      ? 'the port is in use. Stop the program that has it, or change'
      : `the system answers ${code}. Change`;
  return new UserError(`Cannot listen on ${address}: ${cause} ${setting} in intertie.toml.`);
}
