import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { type HomeReason, isWithin } from '@intertie/core';
import { mountPathProblem, withParents } from '@intertie/protocol';
import { attempt } from 'es-toolkit';
import { hasCredentialName, isCredentialDirectory } from '../../files/credentials.ts';
import { isInSystem } from '../../files/paths.ts';
import { realHome } from '../../trees/carry.ts';
import { softwareAt } from './software-kind.ts';

const OF_THE_SYSTEM = /^\/((boot|run|var\/(log|run|spool|mail))(\/|$)|(var|var\/lib|opt|srv|mnt)$)/;

/** Why the real path cannot be allowed, and what to do instead. */
export function whyNotAllowable(path: string): string | undefined {
  if (!isAbsolute(path)) return 'is not an absolute path';
  if (isWithin(path, realHome()))
    return 'holds your whole home directory. Allow the directories in it that your jobs use';
  if (isInSystem(path) || OF_THE_SYSTEM.test(path))
    return "belongs to the system. The site's administrator decides which of its software may leave";
  if (withParents(path).some((dir) => dir !== '' && isCredentialDirectory(dir)))
    return 'is a place for credentials, which never leave';
  if (attempt(() => statSync(path).isFile())[1] && hasCredentialName(path))
    return 'is a credential, or holds a password or a token. Move the secret to a file that jobs do not read';
  const problem = mountPathProblem(path);
  return problem && `${problem}. Allow a directory of your own`;
}

/** Makes a reason name just what its user has to allow, which for software is the whole installation. */
export function withWhatToAllow(reason: HomeReason): HomeReason {
  const { kind, subject = '' } = reason;
  if (kind !== 'not-allowed' && kind !== 'directory-not-allowed') return reason;
  if (whyNotAllowable(subject)) return { kind: 'not-allowable', subject };
  const isInstallation = (dir: string): boolean => !whyNotAllowable(dir) && softwareAt(dir).includes(dir);
  return { kind, subject: (kind === 'not-allowed' && withParents(subject).find(isInstallation)) || subject };
}
