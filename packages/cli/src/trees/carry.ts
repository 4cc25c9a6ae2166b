import { lstatSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { UserError } from '@intertie/common';
import { mountPathProblem, parentsOf, TREE_ROOT } from '@intertie/protocol';
import { hasCredentialName, isCredentialDirectory } from '../files/credentials.ts';
import type { LeftOut } from '../files/left-out.ts';
import { isInside } from '../files/paths.ts';
import { type CarriedTree, carriedTree } from './carried-tree.ts';
import { PathResolver } from './path-resolver.ts';
import type { WalkRules } from './tree-walker.ts';

export type { CarriedTree };

/** A host has its own /lib and /bin, and a link in their place would hide its system. */
const SYSTEM_LINK = /^\/(s?bin|lib(x?32|64|exec)?)$/;

const REFUSALS: Partial<Record<LeftOut['reason'], string>> = {
  credential:
    'is a credential, or holds a password or a token. If the tasks need it, copy the file to this directory and name it with --in',
  unreadable: 'cannot be read. Check its owner and its permissions',
  special: 'is neither a file nor a directory, so it cannot be sent. Leave it out',
};

export interface CarriedPath extends WalkRules {
  path: string;
}

/**
 * The trees that show tasks these paths as they are here. Each is at its real path, and each link on the way to it is
 * a tree too. Trees may overlap: `arrangeTrees` sorts that out for the whole job.
 */
export async function carry(paths: CarriedPath[]): Promise<CarriedTree[]> {
  const resolver = new PathResolver();
  return paths.flatMap(({ path, ...rules }) => {
    const refusal = (text: string): UserError => new UserError(`${rules.label}: ${text}.`);
    if (path === '') throw refusal('the path is empty. Name a file or a directory');
    const absolute = absolutePathOf(path);
    const resolved = resolver.resolve(absolute);
    if (!resolved)
      throw refusal(
        `${absolute} does not exist, or you may not reach it. Check the path, and where any link points`,
      );
    const { real, links } = resolved;
    const problem = carryProblem(real);
    if (problem) throw refusal(`${real} ${problem}`);
    const named = links.find(hasCredentialName);
    if (named) throw refusal(`${named} ${REFUSALS.credential}`);
    const tree = carriedTree(real, rules, (walker) => {
      walker.linkPaths.push(...links);
      walker.add(real);
    });
    const refused = tree.leftOut.find((each) => each.path === real);
    if (refused) throw refusal(`${real} ${REFUSALS[refused.reason]}`);
    return tree.paths.size === 0 ? [] : [tree, ...carryLinks(links, rules.label)];
  });
}

/** One directory at `path`, of files from anywhere on disk. */
export async function carryFiles(
  path: string,
  label: string,
  files: { name: string; source: string }[],
): Promise<CarriedTree> {
  return carriedTree(path, { label, follows: () => true }, (walker) => {
    walker.entries.push({ kind: 'directory', path: TREE_ROOT, mode: 0o755 });
    for (const { name, source } of files) walker.add(source, `${TREE_ROOT}/${name}`);
  });
}

export function carryLinks(links: string[], label: string): CarriedTree[] {
  return links
    .filter((link) => !SYSTEM_LINK.test(link) && !mountPathProblem(link))
    .map((link) => carriedTree(link, { label }));
}

/** Returns whether a real path lies within one of the paths of --leave-out. A link among those means the link itself. */
export function leftOutBy(paths: string[]): (path: string) => boolean {
  const resolver = new PathResolver();
  const roots = paths.map((path) => {
    const absolute = absolutePathOf(path);
    const real = join(resolver.resolve(dirname(absolute))?.real ?? dirname(absolute), basename(absolute));
    // A slip of the keyboard must not send what the user meant to keep.
    if (path === '' || !lstatSync(real, { throwIfNoEntry: false }))
      throw new UserError(`--leave-out ${path}: ${absolute} does not exist. Check the path.`);
    return `${real}/`;
  });
  return (path) => roots.some((root) => `${path}/`.startsWith(root));
}

/**
 * No shell has expanded a "~" in a script's header or in a job file. A relative path starts from $PWD, since that is
 * the name by which the user knows this directory. The result may hold "..", whose meaning depends on links.
 */
export function absolutePathOf(path: string): string {
  if (isAbsolute(path)) return path;
  if (/^~(\/|$)/.test(path)) return homedir() + path.slice(1);
  const { PWD = '' } = process.env;
  const isHere = isAbsolute(PWD) && new PathResolver().resolve(PWD)?.real === process.cwd();
  return `${isHere ? PWD : process.cwd()}/${path}`;
}

export function realHome(): string {
  return new PathResolver().resolve(homedir())?.real ?? homedir();
}

/** Why the real path may not be carried, whatever it holds. */
export function carryProblem(real: string): string | undefined {
  if (real === '/') return 'is the whole system. Name what the job reads, or use --image';
  if (isInside(real, realHome()))
    return 'holds your whole home directory. Name the directories in it that the job reads';
  const problem = mountPathProblem(real);
  if (problem) return `${problem}. Copy what the job needs to another place`;
  return parentsOf(real).some((dir) => isCredentialDirectory(dir)) ? REFUSALS.credential : undefined;
}
