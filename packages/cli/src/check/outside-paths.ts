import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { splitTag } from '@intertie/protocol';
import { isInSystem, isInside } from '../files/paths.ts';
import type { TreeSource } from '../trees/tree-source.ts';
import { CarriedPaths, fixedPartOf } from './carried-paths.ts';
import { type Finding, type Findings, problem, remark } from './finding.ts';
import { asGlob } from './scope.ts';
import type { PathUse, Trace } from './trace.ts';

const MODULE_SET_UP = /^\/(etc\/profile|usr\/(local|share)\/(lmod|modules))/i;
const WRITE_ELSEWHERE = 'Write to a relative path, or to $TMPDIR.';
const CARRY = 'If the script only reads it, send it with --carry, or ask for a tag that provides it.';
const LOOKS_LIKE_A_PATH = /^(~\w*|\.\.)?\/[\w.][^\s^$|\\]*$|^\.\.$/;

export function isSystemPath(path: string): boolean {
  return isInSystem(path) && !MODULE_SET_UP.test(path);
}

export function isInTask(path: string): boolean {
  return !/^([/~]|\.\.(\/|$)|\0(\/|$))/.test(path);
}

/** Finds paths outside the task's directory that it would not see, or could not write. */
export function* outsidePathFindings({ paths }: Trace, tags: string[], trees: TreeSource[]): Findings {
  const carried = new CarriedPaths(trees);
  const reported: string[] = [];
  for (const use of paths) {
    const { line, path } = use;
    if (isWritten(use) && carried.isReadOnly(path)) {
      yield problem(line, `${asGlob(path)} is carried, and so is read-only. ${WRITE_ELSEWHERE}`);
      continue;
    }
    if (carried.shows(path)) continue;
    if (!isMissingAtOtherSites(use) || reported.some((earlier) => `${path}/`.startsWith(`${earlier}/`)))
      continue;
    reported.push(path.replace(/\/$/, ''));
    const parts = path.toLowerCase().split('/');
    const tag = tags.find((each) => parts.some((part) => part.startsWith(splitTag(each).name.toLowerCase())));
    if (tag && path.startsWith('/') && !isInside(process.cwd(), asGlob(path)))
      yield remark(line, `${asGlob(path)} is there only if the tag ${tag} has it at that place.`);
    else if (carried.hasImage && !isWritten(use) && path.startsWith('/') && !carried.canCarry(path))
      yield remark(line, `${asGlob(path)} is there only if the image has it.`);
    else yield missingPathProblem(use, carried);
  }
}

function missingPathProblem(use: PathUse, carried: CarriedPaths): Finding {
  const { line, path, role } = use;
  const change = changeFor(use);
  // A directory that the script only mentions may be one that it writes to, or a whole file system.
  const isRead = role === 'read' || !carried.isDirectoryHere(path);
  const isFixable = !change && isRead && carried.canCarry(path);
  const text = `${asGlob(path)} will not be there. ${change ?? CARRY}`;
  return problem(line, text, isFixable ? { option: '--carry', value: fixedPartOf(path) } : undefined);
}

function isMissingAtOtherSites({ path, role }: PathUse): boolean {
  if (isInTask(path) || isSystemPath(path) || !LOOKS_LIKE_A_PATH.test(path)) return false;
  // A task has an empty /tmp and an empty home of its own.
  if (/^\/tmp(\/|$)/.test(path)) {
    const isData = existsSync(path) && !existsSync(`${path}/`) && role !== 'write' && role !== 'remove';
    return isData || (process.cwd() !== '/tmp' && isInside(process.cwd(), asGlob(path)));
  }
  return role !== 'text-or-file' || path.startsWith('~') || existsSync(asGlob(path).replace(/\/[^/]*$/, ''));
}

function isWritten({ role }: PathUse): boolean {
  return role === 'write' || role === 'make';
}

/** How the script has to change, where no option would help. */
function changeFor(use: PathUse): string | undefined {
  const { path } = use;
  if (MODULE_SET_UP.test(path) || /(conda\.sh|\.bashrc|profile)$/.test(path))
    return 'Remove the line: a tag does the set-up.';
  if (path.startsWith('/') && isInside(process.cwd(), asGlob(path)))
    return `Write it as ${relative('.', asGlob(path)) || '.'}.`;
  if (isWritten(use)) return WRITE_ELSEWHERE;
  return /^[/~]/.test(path) ? undefined : 'Send it with --carry, and write its absolute path here.';
}
