import type { SiteId } from '@intertie/protocol';
import { isEqual } from 'es-toolkit';
import type { Context } from '../context/context.ts';
import { areSameTerms, OPEN_TERMS, TERMS_REPEAT_MS, type UnversionedTerms } from '../sharing/terms.ts';
import type { Admission } from './admission.ts';

/** Sends each connected member its terms when they change. Terms are private to one peer, so they are not gossiped. */
export class TermsPublisher {
  readonly #sent = new Map<SiteId, UnversionedTerms>();
  /** Unlike `#sent`, this outlasts a link. */
  readonly #sentTags = new Map<SiteId, string[] | undefined>();

  constructor(
    private readonly context: Context,
    private readonly admission: Admission,
  ) {}

  greet(to: SiteId): void {
    this.#sent.delete(to);
    this.#sendTo(to);
  }

  forget(site: SiteId): void {
    this.#sent.delete(site);
  }

  /** Tells a removed member that we accept nothing, so that it stops making offers. */
  revoke(to: SiteId): void {
    if (this.#sent.delete(to)) this.#send(to, { accepts: false, draining: false });
  }

  /** Whether the member has yet to hear which tags are kept for it. */
  hasTagsToSend(to: SiteId): boolean {
    return !isEqual(this.admission.termsFor(to).tags, this.#sentTags.get(to));
  }

  review(): void {
    for (const site of this.#sent.keys()) this.#sendTo(site);
  }

  #sendTo(to: SiteId): void {
    const terms = this.admission.termsFor(to);
    if (areSameTerms(terms, this.#sent.get(to))) return;
    this.#sent.set(to, terms);
    this.#sentTags.set(to, terms.tags);
    this.#send(to, terms);
    if (areSameTerms(terms, OPEN_TERMS)) return;
    this.context.after(`terms/${to}`, TERMS_REPEAT_MS, () => {
      if (this.#sent.has(to)) this.greet(to);
    });
  }

  #send(to: SiteId, terms: UnversionedTerms): void {
    const version = this.context.epochs.nextVersion();
    this.context.emit({ kind: 'send', to, message: { kind: 'terms', version, ...terms } });
  }
}
