import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { daemonPid, SITE_FILES } from '@intertie/common';
import { UnreachableError } from './errors.ts';

export interface Endpoint<Token = string> {
  url: string;
  token: Token;
  /** Certificates in PEM form, to trust in place of the usual authorities. */
  ca?: string;
}

/** A token that is a function is asked for before each request. */
export type AnyEndpoint = Endpoint<string | (() => Promise<string>)>;

export function isLoopback(host: string): boolean {
  return /^(127(\.\d{1,3}){3}|::1|\[::1\]|localhost)$/i.test(host);
}

/** Says why a token must not be sent to this address, as the end of a sentence that starts "The address". */
export function urlProblem(url: string): string | undefined {
  const parsed = URL.parse(url);
  if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password || /[?#]/.test(url))
    return 'must look like https://gateway.example.org:4851';
  if (parsed.protocol === 'http:' && !isLoopback(parsed.hostname))
    return 'must start with https://, since over http:// the token would cross the network unencrypted';
  return undefined;
}

/**
 * Finds the daemon in a site's directory. Call this for each request, since a restarted daemon may use another port.
 */
export function endpointOf(dir: string): Endpoint {
  const token = readFileSync(join(dir, SITE_FILES.token), 'utf8').trim();
  // A killed daemon leaves its address behind, and whoever has that port now must not get the token.
  if (daemonPid(dir) === undefined) throw new UnreachableError(`No daemon is running in ${dir}.`, dir);
  try {
    return { url: readFileSync(join(dir, SITE_FILES.url), 'utf8').trim(), token };
  } catch {
    throw new UnreachableError(`The daemon in ${dir} has yet to finish starting.`, dir);
  }
}
