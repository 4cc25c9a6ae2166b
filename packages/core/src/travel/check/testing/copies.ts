import type { Trace } from '@intertie/protocol';
import { PathRules } from '../../rules/path-rules.ts';
import type { TravelRules } from '../../rules/travel-rules.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import type { FinishedCopy } from '../finished-copy.ts';

export const WORK_DIR = '/home/ada/project';
export const LOG = `${WORK_DIR}/job-7.log`;

export function rulesOf(changes: Partial<TravelRules> = {}): PathRules {
  return new PathRules({
    homeDir: '/home/ada',
    allowed: [{ path: WORK_DIR, except: ['private'] }],
    exported: ['/apps'],
    neverLeave: [],
    shared: [],
    nodeLocal: [],
    optionTags: {},
    variables: {},
    ownDirs: ['/home/ada/.local/state/intertie'],
    dotFileTargets: [],
    ...changes,
  });
}

/** A copy that exited with 0, and whose outputs are just what its trace names. */
export function finishedCopy(snapshot: Snapshot, trace: Partial<Trace>): FinishedCopy {
  const { written = [] } = trace;
  return {
    trace: {
      accesses: [],
      written,
      removed: [],
      sideEffects: [],
      startedUs: 1,
      endedUs: 2,
      incomplete: false,
      ...trace,
    },
    exitCode: 0,
    outputs: written.flatMap(({ content }) => content ?? []),
    snapshot,
    script: '#!/bin/sh\n',
    standIns: [],
    logs: { stdout: LOG, stderr: LOG },
    appendsLogs: false,
    env: {},
    umask: 0o022,
    isOnHomeCpu: false,
  };
}
