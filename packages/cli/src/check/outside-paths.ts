import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { splitTag } from '@intertie/protocol';
import { isInside } from '../files/paths.ts';
import { type Findings, problem, remark } from './finding.ts';
import { asGlob } from './scope.ts';
import type { PathUse, Trace } from './trace.ts';

const SYSTEM_PATH = /^\/(usr|bin|sbin|lib\w*|etc|dev|proc|sys)(\/|$)/;
const MODULE_SET_UP = /^\/(etc\/profile|usr\/(local|share)\/(lmod|modules))/i;
const LOOKS_LIKE_A_PATH = /^(~\w*|\.\.)?\/[\w.][^\s^$|\\]*$|^\.\.$/;

export function isSystemPath(path: string): boolean {
  return SYSTEM_PATH.test(path) && !MODULE_SET_UP.test(path);
}

export function isInTask(path: string): boolean {
  return !/^([/~]|\.\.(\/|$)|\0(\/|$))/.test(path);
}

/** Finds paths outside the task's directory. No option fixes these: the script has to change. */
export function* outsidePathFindings({ paths }: Trace, tags: string[]): Findings {
  const reported: string[] = [];
  for (const use of paths) {
    const { line, path } = use;
    if (!isMissingAtOtherSites(use) || reported.some((earlier) => `${path}/`.startsWith(`${earlier}/`)))
      continue;
    reported.push(path.replace(/\/$/, ''));
    const parts = path.toLowerCase().split('/');
    const tag = tags.find((each) => parts.some((part) => part.startsWith(splitTag(each).name.toLowerCase())));
    if (tag && path.startsWith('/') && !isInside(process.cwd(), asGlob(path)))
      yield remark(line, `${asGlob(path)} is there only if the tag ${tag} has it at that place.`);
    else yield problem(line, `${asGlob(path)} will not be there. ${cureFor(use)}`);
  }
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

function cureFor({ path, role }: PathUse): string {
  if (MODULE_SET_UP.test(path) || /(conda\.sh|\.bashrc|profile)$/.test(path))
    return 'Remove the line: a tag does the set-up.';
  if (path.startsWith('/') && isInside(process.cwd(), asGlob(path)))
    return `Write it as ${relative('.', asGlob(path)) || '.'}.`;
  if (role === 'write' || role === 'make') return 'Write to a relative path, or to $TMPDIR.';
  return 'Put it beneath this directory and use a relative path, or ask for a tag that provides it.';
}
