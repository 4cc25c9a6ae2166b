import { existsSync } from 'node:fs';
import { type HomeReason, PathRules, type Sites } from '@intertie/core';
import { parentsOf, withParents } from '@intertie/protocol';
import { memoize } from 'es-toolkit';
import { hasCredentialName, isCredentialDirectory, isCredentialPath } from '../../files/credentials.ts';
import { softwareAt } from './software-kind.ts';

/** Adds what only the disk can tell. It remembers what it finds, so make one for each snapshot or check. */
export class DiskRules extends PathRules {
  readonly #isCredentialDirectory = memoize((dir: string) => dir !== '' && isCredentialDirectory(dir));
  readonly #softwareAt = memoize(softwareAt);
  readonly #withheld = new Map<string, HomeReason['kind']>();
  /** The links on the way to what never leaves. A result that changed one would free what it had led to. */
  readonly fixedLinks = new Map<string, HomeReason['kind']>();

  /** Keeps back a real path, and all beneath it, because it is a second name of something that never leaves. */
  withhold(path: string, kind: HomeReason['kind']): void {
    this.#withheld.set(path, kind);
  }

  override whyNotSent(path: string, sites?: Sites): HomeReason | undefined {
    const above = parentsOf(path);
    const isCredential = above.some(this.#isCredentialDirectory) || hasCredentialName(path);
    const withheld = this.#withheld.size > 0 ? [...above, path].map((each) => this.#withheld.get(each)) : [];
    const kind = isCredential ? 'credential' : withheld.find(Boolean);
    return kind ? { kind, subject: path } : super.whyNotSent(path, sites);
  }

  override whyNotWritten(path: string, sites: Sites): HomeReason | undefined {
    const reason = super.whyNotWritten(path, sites);
    if (reason) return reason;
    if (withParents(path).some(this.#isCredentialDirectory) || (isCredentialPath(path) && existsSync(path)))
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
}
