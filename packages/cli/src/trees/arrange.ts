// Looks at all of a job's trees together: one may lie within another, or hold a link to another.
import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { quoted, UserError } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import { uniq, uniqBy } from 'es-toolkit';
import { hasCredentialName, isCredentialPath } from '../files/credentials.ts';
import { type LeftOut, noteLeftOut } from '../files/left-out.ts';
import { isInSystem, isInside } from '../files/paths.ts';
import { type CarriedTree, isCarried } from './carried-tree.ts';
import { carryLinks } from './carry.ts';
import { PathResolver } from './path-resolver.ts';
import type { TreeSource } from './tree-source.ts';

const MAX_SUGGESTIONS = 5;

/**
 * Drops trees that others already show, adds the links that lead from one tree to another, and says what is left out.
 * Throws if a link leads to something that tasks would not see, unless `isUnwanted` holds for the link or its target.
 */
export function arrangeTrees(trees: TreeSource[], isUnwanted: (path: string) => boolean): TreeSource[] {
  const carried = withoutRepeats(trees.filter(isCarried));
  const { between, leftOut } = followLinks(carried, isUnwanted);
  const others = trees.filter((tree) => !isCarried(tree));
  const arranged = uniqBy([...others, ...withoutRepeats([...carried, ...between])], ({ path }) => path);
  if (arranged.length > LIMITS.mounts)
    throw new UserError(
      `The job carries ${arranged.length} separate paths, and the limit is ${LIMITS.mounts}. Carry the directories that hold them.`,
    );
  noteLeftOut([...carried.flatMap((tree) => tree.leftOut), ...leftOut]);
  return arranged;
}

function withoutRepeats(trees: CarriedTree[]): CarriedTree[] {
  const kept: CarriedTree[] = [];
  for (const tree of trees.toSorted((a, b) => b.paths.size - a.paths.size)) {
    const showsAll = ({ paths }: CarriedTree): boolean =>
      paths.has(tree.path) && [...tree.paths].every((path) => paths.has(path));
    if (!kept.some((other) => other.path === tree.path || showsAll(other))) kept.push(tree);
  }
  return trees.filter((tree) => kept.includes(tree));
}

function followLinks(
  trees: CarriedTree[],
  isUnwanted: (path: string) => boolean,
): { between: CarriedTree[]; leftOut: LeftOut[] } {
  const resolver = new PathResolver();
  const isShown = (path: string): boolean => trees.some(({ paths }) => paths.has(path));
  const between = new Map<string, string>();
  const leftOut: LeftOut[] = [];
  for (const tree of trees) {
    const strays: { link: string; real: string }[] = [];
    // A link that is a whole tree lies on the way to a carried path, and the rest of its target is not wanted.
    for (const link of tree.links.filter((path) => path !== tree.path)) {
      const resolved = resolver.resolve(link);
      if (!resolved || isUnwanted(link) || isUnwanted(resolved.real)) continue;
      const { real, links } = resolved;
      const isCredential = hasCredentialName(link);
      if (isCredential && isShown(real) && !isInside(tree.path, real))
        throw new UserError(
          `${tree.label}: ${link} is a credential, and leads to ${real}, which the job carries. Add --leave-out ${quoted(real)}.`,
        );
      if (isShown(real) || isInSystem(real)) {
        if (!isShown(real) && !/^\/(dev|proc|sys)\//.test(real))
          leftOut.push({ path: link, reason: 'system' });
        const isHosts = (path: string): boolean => !isShown(real) && isInSystem(path);
        for (const next of links) if (!isShown(next) && !isHosts(next)) between.set(next, tree.label);
      } else if (isCredential || isCredentialPath(real)) leftOut.push({ path: real, reason: 'credential' });
      // What a tree lacks within itself has been left out on purpose.
      else if (!trees.some(({ path }) => isInside(path, real))) strays.push({ link, real });
    }
    if (strays.length > 0) throw strayLinksError(tree.label, strays);
  }
  return { between: [...between].flatMap(([link, label]) => carryLinks([link], label)), leftOut };
}

function strayLinksError(label: string, strays: { link: string; real: string }[]): UserError {
  const [{ link, real } = { link: '', real: '' }] = strays;
  const targets = uniq(strays.map((stray) => stray.real));
  const directories = (): string[] =>
    uniq(targets.map((path) => (statSync(path).isDirectory() ? path : dirname(path))));
  const wanted = targets.length > MAX_SUGGESTIONS ? directories() : targets;
  const options = wanted.slice(0, MAX_SUGGESTIONS).map((path) => `--carry ${quoted(path)}`);
  const others = strays.length > 1 ? `, and ${strays.length - 1} more lead out too` : '';
  return new UserError(
    `${label}: the link ${link} leads to ${real}, which tasks would not see${others}. Add ${options.join(' ')}${wanted.length > MAX_SUGGESTIONS ? ' and so on' : ''}, or --leave-out ${quoted(link)} if they do not need it.`,
  );
}
