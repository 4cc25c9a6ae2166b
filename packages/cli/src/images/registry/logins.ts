// Finds the login that the user has saved for a registry with Apptainer, podman or Docker.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '@intertie/common';
import { withParents } from '@intertie/protocol';
import { attempt } from 'es-toolkit';
import * as z from 'zod';
import { note } from '../../terminal/print.ts';
import { canonicalHost, DOCKER_HUB, type Reference } from './reference.ts';

const HELPER_TIMEOUT_MS = 60_000;

/** Docker's helpers give this as the user's name if the secret is an OAuth refresh token. */
export const TOKEN_USER = '<token>';

export interface Login {
  user: string;
  secret: string;
  /** Where it was found, for messages. */
  source: string;
}

const text = z.string().optional();
const authFile = z.object({
  auths: z
    .record(z.string(), z.object({ auth: text, username: text, password: text, identitytoken: text }))
    .nullish(),
  credHelpers: z.record(z.string(), z.string()).nullish(),
  credsStore: text,
});
const helperReply = z.object({ Username: z.string(), Secret: z.string().min(1) });

/** APPTAINER_DOCKER_PASSWORD is not read: it names no registry, so one registry's password would go to all others. */
export function findLogin(reference: Reference): Login | undefined {
  for (const path of authFiles()) {
    const login = loginIn(path, reference);
    if (login) return login;
  }
  return undefined;
}

function authFiles(): string[] {
  const { REGISTRY_AUTH_FILE, APPTAINER_CONFIGDIR, XDG_RUNTIME_DIR, XDG_CONFIG_HOME, DOCKER_CONFIG } =
    process.env;
  const home = homedir();
  return [
    REGISTRY_AUTH_FILE,
    join(APPTAINER_CONFIGDIR || join(home, '.apptainer'), 'docker-config.json'),
    join(home, '.singularity/docker-config.json'),
    XDG_RUNTIME_DIR && join(XDG_RUNTIME_DIR, 'containers/auth.json'),
    join(XDG_CONFIG_HOME || join(home, '.config'), 'containers/auth.json'),
    join(DOCKER_CONFIG || join(home, '.docker'), 'config.json'),
  ].flatMap((path) => path || []);
}

function loginIn(path: string, { host, repository }: Reference): Login | undefined {
  const [, content] = attempt(() => readFileSync(path, 'utf8'));
  if (!content?.trim()) return undefined;
  const [, file] = attempt(() => authFile.parse(JSON.parse(content)));
  if (!file)
    throw new UserError(`${path} is not a valid file of logins. Mend it, or remove it and log in again.`);

  const helper = byScope(file.credHelpers).get(host) ?? file.credsStore;
  const fromHelper = helper && askHelper(`docker-credential-${helper}`, host);
  if (fromHelper) return fromHelper;
  // podman can keep a login for one namespace of a registry. The longest match wins.
  const auths = byScope(file.auths);
  const entry = auths.get(withParents(`${host}/${repository}`).findLast((scope) => auths.has(scope)) ?? '');
  if (entry?.identitytoken) return { user: TOKEN_USER, secret: entry.identitytoken, source: path };
  const pair = /^(.*?):(.*)$/s.exec(Buffer.from(entry?.auth ?? '', 'base64').toString());
  const [, user = entry?.username, secret = entry?.password] = pair ?? [];
  return user && secret ? { user, secret, source: path } : undefined;
}

/** Old keys are URLs, such as "https://index.docker.io/v1/", of which only the host counts. */
function byScope<Value>(table: Record<string, Value> | null | undefined): Map<string, Value> {
  return new Map(
    Object.entries(table ?? {}).map(([key, value]) => {
      const [host = '', ...namespace] = key.replace(/^\w+:\/\/([^/]*).*/, '$1').split('/');
      return [[canonicalHost(host), ...namespace].join('/'), value];
    }),
  );
}

function askHelper(program: string, host: string): Login | undefined {
  const input = host === DOCKER_HUB ? 'https://index.docker.io/v1/' : host;
  const { stdout, error } = spawnSync(program, ['get'], {
    input,
    encoding: 'utf8',
    timeout: HELPER_TIMEOUT_MS,
  });
  // A file copied from a laptop often names a helper that the cluster lacks, and public images need none.
  if (error && stdout === null) note(`${program} could not be run, so its logins are not used.`);
  const [, reply] = attempt(() => helperReply.parse(JSON.parse(stdout)));
  return reply ? { user: reply.Username, secret: reply.Secret, source: program } : undefined;
}
