import { existsSync } from 'node:fs';
import { type HomeReason, PathRules, type Sites } from '@intertie/core';
import { withParents } from '@intertie/protocol';
import { memoize } from 'es-toolkit';
import { hasCredentialName, isCredentialDirectory, isCredentialPath } from '../../files/credentials.ts';
import { softwareAt } from './software-kind.ts';

/** Adds what only the disk can tell. It remembers what it finds, so make one for each snapshot or check. */
export class DiskRules extends PathRules {
  readonly #isCredentialDirectory = memoize((dir: string) => dir !== '' && isCredentialDirectory(dir));
  readonly #softwareAt = memoize(softwareAt);

  override whyNotSent(path: string, sites?: Sites): HomeReason | undefined {
    const isCredential = this.#liesAmongCredentials(path) || hasCredentialName(path);
    return isCredential ? { kind: 'credential', subject: path } : super.whyNotSent(path, sites);
  }

  override whyNotWritten(path: string, sites: Sites): HomeReason | undefined {
    const reason = super.whyNotWritten(path, sites);
    if (reason) return reason;
    if (this.#liesAmongCredentials(path) || (isCredentialPath(path) && existsSync(path)))
      return { kind: 'credential', subject: path };
    return this.softwareAround(path) ? { kind: 'writes-software', subject: path } : undefined;
  }

  /** The top of the innermost installed software that holds the path, within the place that lets it leave. */
  softwareAround(path: string): string | undefined {
    const place = this.placeOf(path);
    if (!place) return undefined;
    for (const dir of withParents(path).reverse()) {
      if (dir.length < place.top.length) break;
      const part = this.#softwareAt(dir).find((top) => `${path}/`.startsWith(`${top}/`));
      if (part) return part;
    }
    return undefined;
  }

  #liesAmongCredentials(path: string): boolean {
    return withParents(path).some(this.#isCredentialDirectory);
  }
}
