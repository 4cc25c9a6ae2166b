// The changes that `intertie allow` makes to a user's decisions.
import { lstatSync } from 'node:fs';
import { isAbsolute, relative } from 'node:path';
import { UserError } from '@intertie/common';
import { type AllowedDirectory, isWithin } from '@intertie/core';
import { attempt, uniq } from 'es-toolkit';
import { isDirectory, realPathOf } from '../../environments/local-files.ts';
import { absolutePathOf } from '../../trees/carry.ts';
import { realPathSoFar } from './real-paths.ts';
import { whyNotAllowable } from './refusals.ts';

interface Limits {
  sites?: string[];
  except?: string[];
}

/** A directory that is allowed again keeps the limits that are not given again, so that none is lifted by accident. */
export function withAllowed(
  allowed: AllowedDirectory[],
  given: string[],
  { sites, except }: Limits,
): { all: AllowedDirectory[]; changed: AllowedDirectory[] } {
  const paths = uniq(given.map(allowablePath));
  // A shell turns an unquoted `--except *.vcf` into one exclusion, and more paths to allow.
  const stray =
    except &&
    paths.find((path) => !isDirectory(path) || paths.some((dir) => dir !== path && isWithin(dir, path)));
  if (stray)
    throw new UserError(
      `${stray} would be allowed. If the shell made that name from the glob of --except, put the glob in quotes. Otherwise allow it with a command of its own.`,
    );
  const changed = paths.map((path) => {
    const earlier = allowed.find((each) => each.path === path);
    const globs = (except ?? []).flatMap((glob) => globWithin(path, glob, paths));
    return {
      path,
      sites: sites ? uniq(sites) : earlier?.sites,
      except: uniq([...(earlier?.except ?? []), ...globs]),
    };
  });
  const all = [...allowed.filter(({ path }) => !paths.includes(path)), ...changed];
  return { all: all.sort((a, b) => (a.path < b.path ? -1 : 1)), changed };
}

/** Also removes the allowed directories that lie within one that is given. */
export function withoutAllowed(allowed: AllowedDirectory[], given: string[]): AllowedDirectory[] {
  const tops = given.map((text) => {
    if (text === '') throw new UserError('The path is empty. Name a directory.');
    const spelt = absolutePathOf(text);
    // The directory may be gone, or a link may have taken its place.
    return allowed.find(({ path }) => path === spelt.replace(/\/+$/, ''))?.path ?? realPathSoFar(spelt);
  });
  const kept = allowed.filter(({ path }) => !tops.some((top) => isWithin(top, path)));
  for (const top of tops) {
    const outer = kept.find(({ path }) => isWithin(path, top));
    if (outer)
      throw new UserError(
        `${top} lies within ${outer.path}, which would stay allowed. Remove that too, or allow it with --except.`,
      );
    if (!allowed.some(({ path }) => isWithin(top, path)))
      throw new UserError(`${top} is not allowed. \`intertie allow --list\` shows what is.`);
  }
  return kept;
}

function allowablePath(given: string): string {
  if (given === '') throw new UserError('The path is empty. Name a directory.');
  const spelt = absolutePathOf(given);
  const path = realPathOf(spelt);
  if (!path) throw new UserError(`${spelt} does not exist, or you may not reach it. Check the path.`);
  const stats = attempt(() => lstatSync(path))[1];
  const problem = stats?.isDirectory() || stats?.isFile() ? whyNotAllowable(path) : 'is no directory';
  if (problem) throw new UserError(`${path} ${problem}.`);
  return path;
}

/**
 * A glob is relative to its allowed directory. A shell completes paths from the current directory, though, so one that
 * leads from there into an allowed directory is understood too.
 */
function globWithin(dir: string, glob: string, dirs: string[]): string[] {
  if (glob === '') throw new UserError('--except is empty. Give a name or a glob.');
  const real = realPathSoFar(absolutePathOf(glob));
  // Taken as one name, "*.{vcf,bam}" or "raw,consent" would keep nothing back.
  if (glob.includes(','))
    throw new UserError(
      `--except ${glob} looks like a list. Repeat --except for each glob, and write ? for a comma.`,
    );
  const isPath = isAbsolute(glob) || /^~\/|(^|\/)\.\.(\/|$)/.test(glob);
  if (isPath && !dirs.some((each) => isWithin(each, real)))
    throw new UserError(`--except ${glob} lies in none of these directories. Check the path.`);
  if (real === dir) return isPath ? ['*'] : [glob];
  const isCompleted = isWithin(dir, real) && (isPath || (glob.includes('/') && process.cwd() !== dir));
  const fromHere = isCompleted ? [`./${relative(dir, real)}`] : [];
  return isPath ? fromHere : [glob, ...fromHere];
}
