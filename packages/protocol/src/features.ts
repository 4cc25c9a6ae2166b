// A host ignores fields that it does not know, so a task names the features that it cannot do without.
import { FEATURE_OF_OPTION, type TaskOptions } from './options.ts';

const WORK_FEATURES = [
  /** A task may change its inputs, the changed files come back, and files keep their modes and times. */
  'writable-inputs',
  /** A task's inputs may include symbolic links. */
  'links',
  /** A task sees the trees of `Work.mounts`. */
  'mounts',
  /** The host fills in a task's cells. */
  'cells',
  /** A host answers `Prefetch`. No task requires this. */
  'prefetch',
] as const;

export type Feature = (typeof WORK_FEATURES)[number] | OptionFeature;
type OptionFeature = NonNullable<(typeof FEATURE_OF_OPTION)[keyof TaskOptions]>;

/** The features that this version has and the first release lacks. */
const FEATURES: readonly Feature[] = [
  ...WORK_FEATURES,
  ...Object.values(FEATURE_OF_OPTION).filter((feature) => feature !== null),
];

/** An up-to-date site may lack these too. */
const SANDBOX_FEATURES: readonly Feature[] = ['mounts', 'tracing'];

/** What a site or a worker advertises. Nothing can be mounted or traced without a sandbox. */
export function advertisedFeatures({
  isSandboxed,
  traces = true,
}: {
  isSandboxed: boolean;
  traces?: boolean;
}): Feature[] {
  return FEATURES.filter(
    (feature) => (isSandboxed || !SANDBOX_FEATURES.includes(feature)) && (traces || feature !== 'tracing'),
  );
}

/** The features that a host needs in order to obey these options. */
export function featuresOfOptions(options: TaskOptions): Feature[] {
  return Object.entries(FEATURE_OF_OPTION).flatMap(([option, feature]) =>
    feature !== null && options[option as keyof TaskOptions] !== undefined ? [feature] : [],
  );
}

const TAG_PREFIX = 'intertie-feature.';

/** A required feature travels as a reserved tag, so that even a host that knows nothing of features declines it. */
export function featureTag(feature: string): string {
  return TAG_PREFIX + feature;
}

/** The feature that a reserved tag stands for, or undefined for an ordinary tag. */
export function featureOfTag(tag: string): string | undefined {
  return tag.startsWith(TAG_PREFIX) ? tag.slice(TAG_PREFIX.length) : undefined;
}

/** The features that a site lacks for being older. One with no sandbox, or that takes no copies, is not older. */
export function lackedFeatures(advertised: readonly string[] = []): Feature[] {
  const lacked = FEATURES.filter((feature) => !advertised.includes(feature));
  return lacked.every((feature) => SANDBOX_FEATURES.includes(feature)) ? [] : lacked;
}
