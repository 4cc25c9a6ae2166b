import { type Feature, featureTag, type ManifestEntry, type Work } from '@intertie/protocol';

/** With more input files than this, a host that lacks `writable-inputs` silently drops changes to them. */
const MAX_READ_ONLY_FILES = 64;

/** A host without `writable-inputs` also loses the inputs' modification times, which these build tools rely on. */
const BUILD_FILE = /(^|\/)((GNUm|M|m)akefile|Snakefile|build\.ninja)$/;

type Entries = readonly ManifestEntry[];

/** What a host must be able to do for a task to see these inputs as they are at home. */
export function featuresForInputs(shared: Entries, ownOfEachTask: readonly Entries[]): Feature[] {
  const countFiles = (entries: Entries): number => entries.filter(({ content }) => content).length;
  const mostOwn = ownOfEachTask.reduce((most, own) => Math.max(most, countFiles(own)), 0);
  const features: Feature[] = [];
  const hasAny = (test: (entry: ManifestEntry) => boolean): boolean =>
    [shared, ...ownOfEachTask].some((entries) => entries.some(test));
  if (countFiles(shared) + mostOwn > MAX_READ_ONLY_FILES || hasAny(({ path }) => BUILD_FILE.test(path)))
    features.push('writable-inputs');
  if (hasAny(({ link }) => link !== undefined)) features.push('links');
  return features;
}

/** Returns the same work, restricted to hosts that advertise the features. */
export function requiring(work: Work, features: readonly Feature[]): Work {
  const tags = [...new Set([...work.needs.tags, ...features.map(featureTag)])];
  return { ...work, needs: { ...work.needs, tags } };
}
