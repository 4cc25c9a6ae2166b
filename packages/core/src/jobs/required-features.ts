import { type Feature, featureTag, type ManifestEntry, type Work } from '@intertie/protocol';

/** With more input files than this, a host that lacks `writable-inputs` drops changes to them in silence. */
const MAX_READ_ONLY_FILES = 64;

type Entries = readonly ManifestEntry[];

/** What a host must be able to do for a task to see these inputs as they are at home. */
export function featuresForInputs(shared: Entries, ownOfEachTask: readonly Entries[]): Feature[] {
  const countFiles = (entries: Entries): number => entries.filter(({ content }) => content).length;
  const mostOwn = ownOfEachTask.reduce((most, own) => Math.max(most, countFiles(own)), 0);
  const features: Feature[] = [];
  if (countFiles(shared) + mostOwn > MAX_READ_ONLY_FILES) features.push('writable-inputs');
  if ([shared, ...ownOfEachTask].some((entries) => entries.some(({ link }) => link !== undefined)))
    features.push('links');
  return features;
}

/** The same work, for only those hosts that advertise the features. */
export function requiring(work: Work, features: readonly Feature[]): Work {
  const tags = [...new Set([...work.needs.tags, ...features.map(featureTag)])];
  return { ...work, needs: { ...work.needs, tags } };
}
