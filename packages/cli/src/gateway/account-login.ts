// Proves the user's Unix account to the gateway of their own cluster, so that they need no token of their own.
import { closeSync, openSync, readSync } from 'node:fs';
import { type AnyEndpoint, Client, UnreachableError } from '@intertie/api';
import { MUNGE_PURPOSE, runMunge, UserError } from '@intertie/common';
import type { ClientConfig } from './client-config.ts';
import { readCaCertificate } from './credentials.ts';

/** The gateway's tokens last for a day, and an agent may live for longer. */
const RENEW_AFTER_MS = 3_600_000;
const CREDENTIAL_SECONDS = 60;
const TABLE_LINE_BYTES = 150;
const LISTENING = '0A';

export function accountEndpoint({ url, uid, ca: caPath, munge_socket: socket }: ClientConfig): AnyEndpoint {
  const ca = caPath === undefined ? undefined : readCaCertificate(caPath);
  let login: { token: string; atMs: number } | undefined;

  const token = async (): Promise<string> => {
    if (/^http:/i.test(url)) requireOwnPort(url, uid);
    if (login && Date.now() - login.atMs < RENEW_AFTER_MS) return login.token;
    const options = [`--ttl=${CREDENTIAL_SECONDS}`, ...(uid === undefined ? [] : [`--restrict-uid=${uid}`])];
    const credential = await runMunge('munge', options, socket, MUNGE_PURPOSE).catch(({ message }) => {
      throw new UserError(
        `MUNGE cannot prove your account here: ${message}. Use a login node of the cluster, or \`intertie login\` with a token.`,
      );
    });
    login = { token: await new Client({ url, ca, token: '' }).logInAccount(credential), atMs: Date.now() };
    return login.token;
  };
  return { url, ca, token };
}

/** With no TLS, any user of the machine could take the port while the gateway is down, and be sent others' files. */
function requireOwnPort(url: string, uid: number | undefined): void {
  const { hostname, port } = new URL(url);
  const owner = listenerOn(hostname, Number(port || 80));
  if (owner === undefined)
    throw new UnreachableError(`The gateway at ${url} does not answer (ECONNREFUSED).`);
  if (owner !== uid)
    throw new UnreachableError(`The port of ${url} is held by another account than the gateway's.`);
}

/**
 * The uid of the socket that listens on exactly this IPv4 address. See proc_net(5). The kernel's table begins with the
 * listeners and the rest is slow to make, so it is read one line at a time.
 */
function listenerOn(address: string, port: number): number | undefined {
  const hexAddress = Buffer.from(address.split('.').map(Number).reverse()).toString('hex');
  const wanted = `${hexAddress}:${port.toString(16).padStart(4, '0')}`.toUpperCase();
  const [table, line] = [openSync('/proc/net/tcp', 'r'), Buffer.alloc(TABLE_LINE_BYTES)];
  try {
    readSync(table, line);
    while (readSync(table, line) > 0) {
      const [, local, , state, , , , uid] = line.toString().trim().split(/ +/);
      if (state !== LISTENING) break;
      if (local === wanted) return Number(uid);
    }
    return undefined;
  } finally {
    closeSync(table);
  }
}
