import type { Terms } from '@intertie/protocol';

/** What a host will run for one origin, without the version that orders it on the wire. */
export type UnversionedTerms = Omit<Terms, 'version'>;

/** The terms that apply until a host sends others. */
export const OPEN_TERMS: UnversionedTerms = { accepts: true, draining: false };

/** Restrictive terms expire unless they are repeated, so that one lost message cannot keep work away for ever. */
export const TERMS_REPEAT_MS = 60_000;
export const TERMS_LAPSE_MS = 5 * TERMS_REPEAT_MS;

/** How long an origin waits after a deferral, which is enough for a preferred site to make its offer. */
export const HEAD_START_MS = 1_000;

export function areSameTerms(one: UnversionedTerms, other: UnversionedTerms | undefined): boolean {
  const isAlike = (
    ['accepts', 'draining', 'diskFull', 'suspended', 'maxCpus', 'maxTimeMs', 'maxInputBytes'] as const
  ).every((term) => one[term] === other?.[term]);
  return isAlike && one.tags?.join() === other?.tags?.join();
}
