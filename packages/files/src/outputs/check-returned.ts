import { globMatcher, type ManifestEntry } from '@intertie/protocol';

/** Says how the outputs that a host returned differ from those asked for, if they do. A host is not trusted to match them. */
export function outputsProblem(
  entries: readonly ManifestEntry[],
  { patterns, complete }: { patterns: readonly string[]; complete: boolean },
): string | undefined {
  const matchers = patterns.map(globMatcher);
  const unwanted = entries.find(({ path }) => matchers.length > 0 && !matchers.some((test) => test(path)));
  if (unwanted) return `the site returned ${JSON.stringify(unwanted.path)}, which was not asked for`;
  const missing = complete ? matchers.findIndex((test) => !entries.some(({ path }) => test(path))) : -1;
  return missing === -1 ? undefined : `the site returned nothing for ${JSON.stringify(patterns[missing])}`;
}
