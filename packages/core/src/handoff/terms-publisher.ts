import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import { areSame, type BareTerms, OPEN_TERMS, TERMS_REPEAT_MS } from '../sharing/terms.ts';
import type { Admission } from './admission.ts';

/** Keeps each connected member told of its own terms. They are not gossiped: one peer's caps are not another's business. */
export class TermsPublisher {
  readonly #told = new Map<SiteId, BareTerms>();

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
    if (areSame(terms, this.#told.get(to))) return;
    this.#told.set(to, terms);
    this.#send(to, terms);
    if (areSame(terms, OPEN_TERMS)) return;
    this.context.after(`terms/${to}`, TERMS_REPEAT_MS, () => {
      if (this.#told.has(to)) this.greet(to);
    });
  }

  #send(to: SiteId, terms: BareTerms): void {
    const version = this.context.epochs.nextVersion();
    this.context.emit({ kind: 'send', to, message: { kind: 'terms', version, ...terms } });
  }
}
