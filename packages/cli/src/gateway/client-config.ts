// The site-wide file that tells every user's commands where the gateway is.
import { existsSync, readFileSync } from 'node:fs';
import { urlProblem } from '@intertie/api';
import { decodeText, parseToml, UserError } from '@intertie/common';

export interface ClientConfig {
  url: string;
  /** The uid of the gateway's own account. */
  uid?: number;
  /** The path of the certificate of the site's own CA. */
  ca?: string;
  munge_socket?: string;
}

const TYPES: Record<string, string> = { url: 'string', uid: 'number', ca: 'string', munge_socket: 'string' };

export function clientConfigPath(): string {
  return process.env.INTERTIE_CLIENT_CONFIG || '/etc/intertie/client.toml';
}

/** A file that the variable names must exist. */
export function hasClientConfig(): boolean {
  return Boolean(process.env.INTERTIE_CLIENT_CONFIG) || existsSync(clientConfigPath());
}

/** This has no schema, since every command reads it, and loading zod would double the time of the quick ones. */
export function readClientConfig(): ClientConfig {
  const path = clientConfigPath();
  const fail = (problem: string): never => {
    throw new UserError(
      `${path}: ${problem}. The site's administrator gets its text from \`intertie client-config\`.`,
    );
  };
  const settings = parseToml(decodeText(readFileSync(path)), path) as ClientConfig;
  for (const [key, value] of Object.entries(settings)) {
    if (!Object.hasOwn(TYPES, key)) fail(`${key} is not a setting`);
    if (typeof value !== TYPES[key]) fail(`${key} must be a ${TYPES[key]}`);
  }
  const problem = urlProblem(settings.url);
  if (problem) fail(`url ${problem}`);
  const { protocol, hostname } = new URL(settings.url);
  if (protocol === 'http:' && (settings.uid === undefined || !hostname.startsWith('127.')))
    fail('an http:// address needs uid, and an IPv4 address such as 127.0.0.1');
  return settings;
}
