// A host ignores fields that it does not know, so a task names the features that it cannot do without.

/** All that this version can do, and that the first release cannot. */
export const FEATURES = [
  /** A task may change its inputs, what it changed comes back, and modes and times travel. */
  'writable-inputs',
  /** Symbolic links among the inputs. */
  'links',
] as const;
export type Feature = (typeof FEATURES)[number];

const TAG_PREFIX = 'intertie-feature.';

/** A required feature travels as a reserved tag, so that even a host that knows nothing of features declines it. */
export function featureTag(feature: string): string {
  return TAG_PREFIX + feature;
}

/** The feature that a reserved tag stands for, or undefined for an ordinary tag. */
export function featureOfTag(tag: string): string | undefined {
  return tag.startsWith(TAG_PREFIX) ? tag.slice(TAG_PREFIX.length) : undefined;
}

/** Those of our features that a site or a worker does not advertise. */
export function lackedFeatures(advertised: readonly string[] = []): Feature[] {
  return FEATURES.filter((feature) => !advertised.includes(feature));
}
