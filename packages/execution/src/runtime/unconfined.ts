import { quoted } from '@intertie/common';
import type { RuntimeDefinition, TaskView, ViewRequest } from './runtime.ts';

/** A task runs as the site's own account, and sees all that the account sees. */
export const unconfined: RuntimeDefinition = {
  problem: async () => undefined,
  open: async () => ({ isolates: false, workDirOf: (dir) => dir.path('work'), viewOf }),
};

function viewOf({ launch, dir, gpus, mounts }: ViewRequest): TaskView {
  // A task may have been accepted before the site turned its sandbox off.
  if (mounts.length > 0) throw new Error('the site has no sandbox, and so cannot mount anything');
  if (launch.traced) throw new Error('the site has no sandbox, and so cannot trace a task');
  const areChosenOnNode = 'listedBy' in gpus;
  // A batch system sets this variable itself, and the job's script drops all others.
  const keepGpus = areChosenOnNode ? 'env CUDA_VISIBLE_DEVICES="$CUDA_VISIBLE_DEVICES" ' : '';
  return {
    launcher: keepGpus + quoted('/bin/sh', dir.path('command')),
    tmpDir: dir.path('tmp'),
    user: process.env.USER || 'task',
    visibleGpus: areChosenOnNode ? undefined : gpus.join(),
    scope: { kind: 'unconfined', attemptDir: dir.root },
  };
}
