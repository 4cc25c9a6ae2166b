import { globMatcher } from '@intertie/protocol';
import type { HomeReason } from '../reasons/home-reason.ts';
import { commonSites, includesSites, type Sites } from './sites.ts';
import type { AllowedDirectory, TravelRules } from './travel-rules.ts';

/** The name of each directory that a delivery makes among the user's files starts with this. */
export const STAGING_PREFIX = '.intertie-delivery-';

const SYSTEM = /^\/(usr|s?bin|lib(x?32|64|exec)?|etc)(\/|$)/;
const VERSION_CONTROL = /\/(\.git|\.hg|\.svn|\.bzr|\.jj)(\/|$)/i;
const INSTALLED_PACKAGES = /\/((site|dist)-packages|conda-meta)(\/|$)/;

/** Whether `path` is `top` or lies beneath it. Both are absolute, and have no "." or "..". */
export function isWithin(top: string, path: string): boolean {
  return path.startsWith(top) && (path.length === top.length || path[top.length] === '/' || top === '/');
}

/** Paths that never leave. */
export interface Exclusion {
  kind: 'excluded' | 'never-leaves';
  /** The directory that `glob` is relative to. */
  top: string;
  glob: string;
  matches(path: string): boolean;
}

function exclusion(kind: Exclusion['kind'], dir: string, pattern: string): Exclusion {
  const isAbsolute = pattern.startsWith('/');
  const top = isAbsolute ? '/' : dir;
  const parts = pattern.split('/').filter((part) => part !== '' && part !== '.');
  const isFloating = !isAbsolute && (dir === '/' || !/\/./.test(pattern));
  const glob = (isFloating || parts.length === 0 ? ['**', ...parts] : parts).join('/');
  const matcher = globMatcher(glob);
  const start = top === '/' ? 1 : top.length + 1;
  return { kind, top, glob, matches: (path) => isWithin(top, path) && matcher(path.slice(start)) };
}

/** Matches the paths that a site's `neverLeave` names. */
export function neverLeavesMatcher(patterns: string[]): (path: string) => boolean {
  const exclusions = patterns.map((pattern) => exclusion('never-leaves', '/', pattern));
  return (path) => exclusions.some(({ matches }) => matches(path));
}

/**
 * Says what may happen to a real path, by its name alone. Only the disk can tell credentials, second names and the
 * user's own software, so whatever reads or writes must look for those as well.
 */
export class PathRules {
  readonly exclusions: Exclusion[];

  constructor(readonly rules: TravelRules) {
    this.exclusions = [
      ...rules.neverLeave.map((pattern) => exclusion('never-leaves', '/', pattern)),
      ...rules.allowed.flatMap(({ path, except }) => except.map((glob) => exclusion('excluded', path, glob))),
    ];
  }

  /** The outermost allowed directory, or else exported tree, that holds the path. */
  placeOf(path: string): { top: string; isAllowed: boolean } | undefined {
    const { exported, homeDir } = this.rules;
    const allowed = this.#allowedAround(path).map((each) => each.path);
    // A site that exports the disk on which home directories lie does not speak for their owners.
    const isUsers = (tree: string): boolean => isWithin(tree, homeDir) && isWithin(homeDir, path);
    const tops =
      allowed.length > 0 ? allowed : exported.filter((top) => isWithin(top, path) && !isUsers(top));
    const [top] = tops.sort((a, b) => a.length - b.length);
    return top === undefined ? undefined : { top, isAllowed: allowed.length > 0 };
  }

  /** The sites that every allowed directory around the path permits. */
  sitesOf(path: string): Sites {
    return this.#allowedAround(path).reduce<Sites>((all, { sites }) => commonSites(all, sites), undefined);
  }

  /** Undefined if the path may leave for at least one of `sites`. */
  whyNotSent(path: string, sites?: Sites): HomeReason | undefined {
    const kind =
      this.#exclusionOf(path) ??
      (this.placeOf(path) ? undefined : 'not-allowed') ??
      (commonSites(this.sitesOf(path), sites)?.length === 0 ? 'no-common-site' : undefined);
    return kind && { kind, subject: path };
  }

  /** Undefined if a copy that may have run at any of `sites` may make, change or remove the path. */
  whyNotWritten(path: string, sites: Sites): HomeReason | undefined {
    const { exported, homeDir, dotFileTargets } = this.rules;
    const around = this.#allowedAround(path);
    const isDotFile = path.startsWith(`${homeDir}/.`) || dotFileTargets.some((top) => isWithin(top, path));
    const isExported = exported.some((top) => isWithin(top, path) && !isWithin(top, homeDir));
    const tests: [boolean, HomeReason['kind']][] = [
      [isDotFile, 'writes-dot-file'],
      [isExported || INSTALLED_PACKAGES.test(path), 'writes-software'],
      [around.length === 0 || !includesSites(this.sitesOf(path), sites), 'writes-not-allowed'],
      [VERSION_CONTROL.test(path), 'writes-version-control'],
    ];
    const kind = tests.find(([holds]) => holds)?.[1] ?? this.#exclusionOf(path);
    return kind && { kind, subject: path };
  }

  /** A later job may write through a link. So a result's links lead only where it may write, or to the site's files. */
  mayBeLinkedTo(path: string, sites: Sites): boolean {
    const isSites = path === '/dev/null' || SYSTEM.test(path) || this.placeOf(path)?.isAllowed === false;
    return isSites || !this.whyNotWritten(path, sites);
  }

  /** Whether a login node sees at this path what a compute node would. The innermost of the known places decides. */
  isCheckable(path: string): boolean {
    const { allowed, exported, shared, nodeLocal, homeDir } = this.rules;
    const depthIn = (tops: string[]): number =>
      Math.max(0, ...tops.map((top) => (isWithin(top, path) ? top.length : 0)));
    const common = depthIn([homeDir, ...allowed.map((each) => each.path), ...exported, ...shared]);
    const local = depthIn(nodeLocal);
    return common > local || (local === 0 && SYSTEM.test(path));
  }

  /** Whether the path is one of Intertie's own, which no copy is shown, even in a directory that it lists. */
  isOwn(path: string): boolean {
    return path.includes(`/${STAGING_PREFIX}`) || this.rules.ownDirs.some((dir) => isWithin(dir, path));
  }

  #allowedAround(path: string): AllowedDirectory[] {
    return this.rules.allowed.filter((each) => isWithin(each.path, path));
  }

  #exclusionOf(path: string): HomeReason['kind'] | undefined {
    return this.isOwn(path) ? 'own-files' : this.exclusions.find(({ matches }) => matches(path))?.kind;
  }
}
