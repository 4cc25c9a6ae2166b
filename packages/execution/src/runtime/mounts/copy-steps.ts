import type { CopyStep } from '@intertie/files';
import { mountError, type Planned } from './plan.ts';

/** A `CopyStep` that names its tree by the path of its mount, which may lead through links. */
export type PlannedCopyStep =
  Exclude<CopyStep, { kind: 'tree' }> | { kind: 'tree'; path: string; mountPath: string };

export function isInWritableTree(planned: Planned): boolean {
  return 'source' in planned && planned.source?.writableMount !== undefined;
}

/**
 * What to make in the directory that holds a task's writable trees, each at its own absolute path. A tree within
 * another becomes part of it, so that files can be renamed between the two. Any other mount within one gets a
 * mount point there, so that bubblewrap meets none of the tree's links.
 */
export function copySteps(root: Planned): PlannedCopyStep[] {
  return childrenOf(root).flatMap((child) => stepsFor(child, false));
}

/** `isVisible` says that the task sees the copy of the parent. */
function stepsFor(planned: Planned, isVisible: boolean): PlannedCopyStep[] {
  const { path } = planned;
  const source = 'source' in planned ? planned.source : undefined;
  if (isVisible && (source?.kind === 'host' || planned.kind === 'writable' || planned.kind === 'reserved'))
    throw mountError(path, 'the host supplies it, and it lies in a writable mount');
  const isFile = planned.kind === 'bind' && !planned.isDirectory;
  const showsCopy = isInWritableTree(planned) || (isVisible && !source);
  const within = childrenOf(planned).flatMap((child) => stepsFor(child, showsCopy));
  if (source?.writableMount !== undefined)
    return source.path === source.root
      ? [{ kind: 'tree', path, mountPath: source.writableMount }, ...within]
      : within;
  if (!isVisible && within.length === 0) return [];
  return planned.kind === 'link' ? [planned] : [{ kind: isFile ? 'file' : 'directory', path }, ...within];
}

function childrenOf(planned: Planned): Planned[] {
  return 'children' in planned ? planned.children : [];
}
