import { posix } from 'node:path';
import { quoted } from '@intertie/common';
import { isInWritableTree } from './copy-steps.ts';
import type { Planned, Source } from './plan.ts';

/** A plan as lines of shell, which call SKELETON_FUNCTIONS. */
export interface SkeletonSteps {
  readOnly: string[];
  /** Their options must follow those that mount the writable directories. */
  withinWritable: string[];
}

export function skeletonSteps(root: Planned, copiesDir = ''): SkeletonSteps {
  const steps: SkeletonSteps = { readOnly: [], withinWritable: [] };

  /** `isInSkeleton` says that the task is certain to see the skeleton's version of the parent. */
  const show = (planned: Planned, lines: string[], isInSkeleton: boolean): void => {
    const { path } = planned;
    if (planned.kind === 'link') return;
    if (isInWritableTree(planned)) {
      lines.push(call('options', '--bind', copiesDir + path, path));
      showWithinCopy(planned, lines);
      return;
    }
    const source = 'source' in planned ? planned.source : undefined;
    if (source?.kind === 'host' && source.path === source.root && !source.isOptional)
      lines.push(call('require', source.root));
    if (planned.kind === 'bind') {
      lines.push(call(`bind_${planned.source.kind}`, planned.source.path, path));
      return;
    }
    lines.push(begin(path, source), ...planned.children.map(addEntry));
    if (planned.kind !== 'writable') {
      if (source || !isInSkeleton) lines.push('finish');
      for (const child of planned.children) show(child, lines, !source || path === '/');
      return;
    }
    for (const child of planned.children)
      if (child.kind === 'link')
        steps.withinWritable.push(call('options', '--symlink', child.target, child.path));
      else show(child, steps.withinWritable, false);
  };

  /** The copy of a writable tree has its own links, directories and mount points. The skeleton only mirrors them. */
  const showWithinCopy = (planned: Planned, lines: string[]): void => {
    if (planned.kind !== 'directory') return;
    lines.push(begin(planned.path, undefined), ...planned.children.map(addEntry));
    for (const child of planned.children)
      if (isInWritableTree(child) || (child.kind === 'directory' && !child.source))
        showWithinCopy(child, lines);
      else show(child, lines, false);
  };

  show(root, steps.readOnly, false);
  return steps;
}

function begin(path: string, source: Source | undefined): string {
  return source ? call(`begin_${source.kind}`, path, source.path, source.root) : call('begin', path);
}

function addEntry(planned: Planned): string {
  const name = posix.basename(planned.path);
  if (planned.kind === 'link') return call('add_link', name, planned.target);
  if (planned.kind !== 'bind' || planned.isDirectory) return call('add_directory', name);
  return planned.isDirectory === false ? call('add_file', name) : call('add_like', name, planned.source.path);
}

function call(name: string, ...words: string[]): string {
  return `${name} ${quoted(...words)}`;
}
