import { dirname } from 'node:path';
import {
  budgets,
  type CopyLogs,
  combinedAbi,
  globsLikeMisses,
  type HomeReason,
  isWithin,
  mayBeWritable,
  recentMisses,
  type Sites,
  type Snapshot,
  snapshotOf,
  type TravelRules,
  wantedBy,
} from '@intertie/core';
import { type Abi, CPU_LEVELS, LIMITS, mountPathProblem } from '@intertie/protocol';
import { compact, uniq } from 'es-toolkit';
import { realPathOf } from '../../environments/local-files.ts';
import { isInSystem } from '../../files/paths.ts';
import type { TreeSource } from '../../trees/tree-source.ts';
import { DiskRules } from '../allow/disk-rules.ts';
import { whyNotAllowable, withWhatToAllow } from '../allow/refusals.ts';
import { type FinishedTree, finishTree } from './finished-tree.ts';
import { followJob, type Job } from './guesses.ts';
import { HomeReader } from './home-reader.ts';
import { recall } from './lessons.ts';
import { mountsOf } from './mounts.ts';

import { saveSnapshot } from './saved-snapshot.ts';
import { SecondNames } from './second-names.ts';
import { Selection } from './selection.ts';
import { SoftwareFinder } from './software-tops.ts';

import { View } from './view.ts';
import { WantedQueue } from './wanted-queue.ts';

/** The copy's start script and the site's image are mounts too. */
const MAX_TREES = LIMITS.mounts - 16;

export interface SnapshotRequest extends Job {
  workDir: string;
  logs: CopyLogs;
  scriptKey: string;
  rules: TravelRules;
}

export interface TakenSnapshot {
  trees: TreeSource[];
  /** The only sites that may receive them. */
  sites: Sites;
  /** What leaves, for each tree that holds any file. */
  sent: FinishedTree['sent'][];
  /** The same, as `explain` lists it. */
  sentPlaces: FinishedTree['sentPlaces'];
  /** A copy has home's C library, so its programs can only need a kind of CPU. */
  programs: Abi | undefined;
  /** The script has been seen to run a compiler, or looks as if it does. */
  compiles: boolean;
  snapshot: Snapshot;
  /** Replaces the directory `dir` with one that `loadSnapshot` reads. */
  save(dir: string): Promise<void>;
}

/** Decides what a copy is given, and records how that stands at home. Files are hashed only when a tree is sent. */
export async function takeSnapshot(request: SnapshotRequest): Promise<TakenSnapshot | HomeReason> {
  const takenAt = Date.now();
  const rules = new DiskRules(request.rules);
  const workDir = realPathOf(request.workDir);
  if (!workDir) return { kind: 'cannot-mount', subject: request.workDir };
  if (!rules.placeOf(workDir)?.isAllowed)
    return withWhatToAllow({ kind: 'directory-not-allowed', subject: workDir });
  const secondNames = await SecondNames.find(rules);
  const refusal = rules.whyNotSent(workDir);
  if (refusal) return refusal;

  const history = recall(request);
  const reader = new HomeReader(rules);
  const view = new View(reader, budgets(recentMisses(history).length > 0));
  view.admit(workDir, 'needed');
  // The sandbox has its own /dev/null and its own /tmp.
  const logDirs = uniq(Object.values(request.logs).map(dirname));
  const needed = [request.workDir, ...logDirs.filter((dir) => !mountPathProblem(dir))];
  const selection = new Selection(
    view,
    new SoftwareFinder(
      rules,
      needed.map((dir) => realPathOf(dir) ?? dir),
    ),
  );
  const written = await showWritten(selection, needed, request);
  if ('kind' in written) return written;

  const queue = new WantedQueue(selection, workDir, request.env.HOME ?? request.rules.homeDir);
  const isOwn = history.paths.length > 0;
  const taught = isOwn ? history : history.ofDirectory;
  for (const wanted of wantedBy(taught, isOwn, request.env.SLURM_ARRAY_TASK_ID)) queue.add(wanted);
  for (const path of globsLikeMisses(taught)) queue.add({ path, priority: 'likely', use: 'open' }, true);
  const guessed = await followJob(request, queue);
  written.push(...(await showPreviousDirectory(selection, written, request.env.OLDPWD)));
  // A copy starts its logs empty.
  for (const log of Object.values(request.logs)) view.unsend(log);

  const { mounts, parents } = mountsOf(selection, written);
  if (mounts.length > MAX_TREES) return { kind: 'too-many-trees', subject: `${MAX_TREES}` };
  const testSecondNames = secondNames.testOfFiles(reader.credentialNames);
  const finished: FinishedTree[] = [];
  for (const mount of mounts) finished.push(await finishTree(mount, testSecondNames, reader));
  const { cpuLevel } = finished.reduce<Abi>((all, tree) => combinedAbi(all, { cpuLevel: tree.cpuLevel }), {});
  const listings = [...finished.map(({ listing }) => listing), parents];
  const snapshot = snapshotOf(
    { takenAt, sites: view.sites, mounts: mounts.map(({ path, isWritable }) => ({ path, isWritable })) },
    (position) => listings[position] ?? parents,
  );
  return {
    trees: finished.map(({ source }) => source),
    sites: view.sites,
    sent: finished.map(({ sent }) => sent).filter(({ files }) => files > 0),
    sentPlaces: finished.flatMap(({ sentPlaces }) => sentPlaces).filter(({ files }) => files > 0),
    programs: cpuLevel && cpuLevel !== CPU_LEVELS[0] ? { cpuLevel } : undefined,
    compiles: history.compiles || guessed.compiles,
    snapshot,
    save: (dir) => saveSnapshot(dir, snapshot, listings),
  };
}

/** Shows the directories that the copy must be able to write in, and returns their real paths. */
async function showWritten(
  selection: Selection,
  needed: string[],
  { env, rules }: SnapshotRequest,
): Promise<string[] | HomeReason> {
  const written: string[] = [];
  for (const dir of needed) {
    const real = await selection.showRoute(dir);
    if (!real || !mayBeWritable(real) || selection.rules.isOwn(real))
      return { kind: 'cannot-mount', subject: dir };
    written.push(real);
  }
  // A script finds these directories by the names that its variables have for them.
  for (const dir of compact([rules.homeDir, env.HOME, env.PWD, env.SLURM_SUBMIT_DIR])) {
    const real = dir.startsWith('/') && realPathOf(dir);
    const isKnown = real && (real === rules.homeDir || written.some((each) => isWithin(real, each)));
    if (isKnown && mayBeWritable(real) && (await selection.showRoute(dir))) written.push(real);
  }
  return written;
}

/**
 * Bash asks at its start whether OLDPWD is a directory, and the user may have been anywhere. The copy has the name in its
 * variables, and is shown nothing in it. Returns the real path if no tree would hold it.
 */
async function showPreviousDirectory(selection: Selection, written: string[], dir = ''): Promise<string[]> {
  const real = dir.startsWith('/') && realPathOf(dir);
  if (!real || isInSystem(real) || !(await selection.showRoute(dir))) return [];
  const tops = [...written, ...selection.places.keys(), ...selection.software.keys()];
  return tops.some((top) => isWithin(top, real)) || whyNotAllowable(real) ? [] : [real];
}
