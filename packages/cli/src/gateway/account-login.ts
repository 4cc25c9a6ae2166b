// Proves the user's Unix account to the gateway of their own cluster, so that they need no token of their own.
import { readFileSync } from 'node:fs';
import { type AnyEndpoint, Client, UnreachableError } from '@intertie/api';
import { MUNGE_PURPOSE, runMunge, UserError } from '@intertie/common';
import { attempt } from 'es-toolkit';
import type { ClientConfig } from './client-config.ts';
import { readCaCertificate } from './credentials.ts';

/** The gateway's tokens last for a day, and an agent may live for longer. */
const RENEW_AFTER_MS = 3_600_000;
const CREDENTIAL_SECONDS = 60;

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
  const owners = listenersOn(Number(new URL(url).port || 80));
  if (owners.length === 0)
    throw new UnreachableError(`The gateway at ${url} does not answer (ECONNREFUSED).`);
  if (owners.some((owner) => owner !== uid))
    throw new UnreachableError(`The port of ${url} is held by another account than the gateway's.`);
}

/** The uids of the sockets that listen on the port, from the kernel's tables. See proc_net(5). */
function listenersOn(port: number): number[] {
  const hexPort = port.toString(16).padStart(4, '0');
  const listening = new RegExp(`^ *\\d+: \\w+:${hexPort} \\S+ 0A \\S+ \\S+ \\S+ +(\\d+)`, 'gim');
  const tables = ['tcp', 'tcp6'].map((name) => attempt(() => readFileSync(`/proc/net/${name}`, 'latin1'))[1]);
  return [...tables.join('\n').matchAll(listening)].map(([, owner]) => Number(owner));
}
