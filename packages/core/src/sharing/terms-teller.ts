import type { SiteId, Terms } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { Admission } from '../handoff/admission.ts';
import { gistOf } from '../placement/peer-book.ts';

/** Keeps each connected member told of its own terms. They are not gossiped: one peer's caps are not another's business. */
export class TermsTeller {
  readonly #told = new Map<SiteId, string>();

  constructor(
    private readonly context: Context,
    private readonly admission: Admission,
  ) {}

  greet(to: SiteId): void {
    this.#told.delete(to);
    this.#tell(to);
  }

  forget(site: SiteId): void {
    this.#told.delete(site);
  }

  /** For a site that has been removed, so that it offers nothing more. */
  revoke(to: SiteId): void {
    if (this.#told.delete(to)) this.#send(to, { accepts: false, draining: false });
  }

  review(): void {
    for (const site of this.#told.keys()) this.#tell(site);
  }

  #tell(to: SiteId): void {
    const terms = this.admission.termsFor(to);
    if (this.#told.get(to) === gistOf(terms)) return;
    this.#told.set(to, gistOf(terms));
    this.#send(to, terms);
  }

  #send(to: SiteId, terms: Omit<Terms, 'version'>): void {
    const version = this.context.nextVersion();
    this.context.emit({ kind: 'send', to, message: { kind: 'terms', version, ...terms } });
  }
}
