import { UsageError } from '../../process/errors.ts';
import { DIGEST } from '../io/digests.ts';

export const DOCKER_HUB = 'registry-1.docker.io';

export interface Reference {
  /** With its port, if it has one. */
  host: string;
  repository: string;
  /** A digest, or else a tag. */
  version: string;
}

const HOST = /^([a-z0-9]([a-z0-9.-]*[a-z0-9])?|\[[0-9a-f:]+\])(:\d{1,5})?$/;
const REPOSITORY = /^[a-z0-9][a-z0-9._-]*(\/[a-z0-9][a-z0-9._-]*)*$/;
const TAG = /^\w[\w.-]{0,127}$/;

/** Docker Hub has several names, in references and in files of logins. */
export function canonicalHost(host: string): string {
  return /^(index\.)?docker\.io$|^registry\.hub\.docker\.com$/.test(host) ? DOCKER_HUB : host;
}

/** Parses what follows "docker://". As for Docker, "debian" is docker.io/library/debian:latest. */
export function parseReference(text: string): Reference {
  const [, name = '', tag = 'latest', digest] = /^([^@]*?)(?::([^:/@]*))?(?:@(.*))?$/s.exec(text) ?? [];
  const [first = '', ...rest] = name.split('/');
  const hasHost = rest.length > 0 && (/[.:]/.test(first) || first === 'localhost');
  const host = hasHost ? canonicalHost(first.toLowerCase()) : DOCKER_HUB;
  const path = hasHost ? rest.join('/') : name;
  if (digest !== undefined && !DIGEST.test(digest))
    throw new UsageError('A digest is "sha256:" and 64 hexadecimal digits. Copy it again, whole.');
  if (!HOST.test(host) || !URL.canParse(`https://${host}`) || !REPOSITORY.test(path) || !TAG.test(tag))
    throw new UsageError(
      'It must be docker://HOST/NAME:TAG or docker://HOST/NAME@DIGEST, with NAME in lower case.',
    );
  const repository = host === DOCKER_HUB && !path.includes('/') ? `library/${path}` : path;
  return { host, repository, version: digest ?? tag };
}
