import { compareVersions, isWithinVersion, type Profile, splitTag, type Work } from '@intertie/protocol';

/**
 * The offered tag that a task gets if it needs `wanted`. As with modules, that is the very tag, or else the site's
 * default or its newest among the versions that fit: samtools/1.19 is met by samtools/1.19.2, and not by 1.190.
 */
export function tagMeeting(
  wanted: string,
  offered: readonly string[],
  defaults: readonly string[] = [],
): string | undefined {
  if (offered.includes(wanted)) return wanted;
  const { name, version } = splitTag(wanted);
  const versionOf = (tag: string): string => tag.slice(name.length + 1);
  const newestFirst = offered
    .filter((tag) => tag.startsWith(`${name}/`) && (!version || isWithinVersion(versionOf(tag), version)))
    .sort((a, b) => compareVersions(versionOf(b), versionOf(a)));
  const preferred = newestFirst.find((tag) => defaults.includes(tag)) ?? newestFirst[0];
  return preferred ?? offered.find((tag) => tag === withoutSlash(wanted));
}

/** A site of the first release can only write the version into the name, as in samtools-1.19. */
function withoutSlash(tag: string): string {
  return tag.replace('/', '-');
}

/** Spells the work's tags as the host does, where that has the version in the name. Otherwise it is the same object. */
export function inTermsOf(host: Profile | undefined, work: Work): Work {
  const { needs } = work;
  const isRespelt = (tag: string): boolean =>
    tag.includes('/') && tagMeeting(tag, host?.tags ?? []) === withoutSlash(tag);
  if (!needs.tags.some(isRespelt)) return work;
  return {
    ...work,
    needs: { ...needs, tags: needs.tags.map((tag) => (isRespelt(tag) ? withoutSlash(tag) : tag)) },
  };
}

/** The offered tags that are other versions of `wanted`, oldest first. */
export function otherVersionsOf(wanted: string, offered: readonly string[]): string[] {
  const { name } = splitTag(wanted);
  return offered
    .filter((tag) => tag.startsWith(name) && /^(\/|-v?\d)/.test(tag.slice(name.length)))
    .sort(compareVersions);
}

/** Adds "samtools" for "samtools/1.19", since an origin of the first release looks only for the very name. */
export function withBareNames(tags: readonly string[]): string[] {
  return [...new Set([...tags, ...tags.map((tag) => splitTag(tag).name)])];
}

export function withoutBareNames(tags: readonly string[]): string[] {
  return tags.filter((tag) => !tags.some((other) => other.startsWith(`${tag}/`)));
}
