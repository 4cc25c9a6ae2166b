// Reads what sinfo, squeue and sbatch print. We choose the formats, so they hold across Slurm's versions.
import { userInfo } from 'node:os';
import { parseDuration } from '@intertie/common';
import type { AttemptKey, ListedNode, Listings, OwnJob, QueuedJob } from '@intertie/core';
import { sumBy } from 'es-toolkit';
import { endOf, reasonOf, stateOf } from './states.ts';

const MiB = 2 ** 20;
/** The states of a node that takes jobs. A mark such as "*" (not responding) rules it out, but "~" (asleep) does not. */
const TAKES_JOBS = /^(idle|mix|alloc|comp|plnd)[~+-]?$/;

const NODE_FORMAT =
  'NodeList:|,Partition:|,CPUsState:|,Memory:|,AllocMem:|,Gres:|,GresUsed:|,StateCompact:|,Time:|,Available:|';
/** This format has no field whose text another user can choose. */
const QUEUE_FORMAT = '%i|%T|%C|%S|%l|%M|%P|%r';
const OWN_FORMAT = '%i|%T|%M|%N|%j|%r';

/** Runs a command, and returns what it printed. */
type RunCommand = (program: string, ...options: string[]) => Promise<string>;
type Row = string[] & Record<0 | 1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9, string>;

/** Jobs are listed before nodes, so that a job which starts in between is counted twice, and not missed. */
export async function listAll(ask: RunCommand, mark: string): Promise<Listings> {
  const own = await ask('squeue', `--user=${userInfo().uid}`, '--states=all', `--format=${OWN_FORMAT}`);
  const queue = await ask('squeue', '--states=PENDING,RUNNING', `--format=${QUEUE_FORMAT}`);
  const nodes = await ask('sinfo', '--Node', `--Format=${NODE_FORMAT}`);
  return { own: readOwnJobs(own, mark), queue: readQueue(queue), nodes: readNodes(nodes) };
}

/** Lines with fewer fields, such as a cluster's name or a warning, are skipped. */
function rows(text: string, fields: number): Row[] {
  return text
    .split('\n')
    .map((line) => line.split('|').map((field) => field.trim()))
    .filter((row): row is Row => row.length >= fields);
}

/** Parses a count, and returns zero for "N/A" and the like. */
function countIn(text = ''): number {
  return /^\d{1,15}$/.test(text) ? Number(text) : 0;
}

/** Counts the GPUs in a list such as "gpu:a100:2(S:0-1),gpu:t4:1,nic:1". */
function gpusIn(resources: string): number {
  const each = resources.replace(/\([^()]*\)/g, '').split(',');
  return sumBy(each, (resource) => countIn(/^(?:gres[:/])?gpu:(?:.*:)?(\d+)$/.exec(resource)?.[1]));
}

function timeIn(text: string): number | undefined {
  return /^[\d:-]+$/.test(text) ? parseDuration(text) : undefined;
}

export function readNodes(text: string): ListedNode[] {
  return rows(text, 10).flatMap((row) => {
    const [name, partition, cpuStates, memory, used, gres, gresUsed, state, time, availability] = row;
    const [allocatedCpus = 0, idle = 0, , cpus] = cpuStates.split('/').map(countIn);
    if (!cpus) return [];
    const [memoryBytes, gpus] = [MiB * countIn(memory), gpusIn(gres)];
    const freeBytes = memoryBytes - MiB * countIn(used);
    // Where memory is counted, a node that has none left starts nothing.
    const free = {
      cpus: freeBytes > 0 ? idle : 0,
      memoryBytes: Math.max(0, freeBytes),
      gpus: Math.max(0, gpus - gpusIn(gresUsed)),
    };
    return {
      name,
      cpus,
      allocatedCpus,
      memoryBytes,
      gpus,
      partition: partition.replace(/\*$/, ''),
      inDefaultPartition: partition.endsWith('*'),
      partitionIsUp: availability === 'up',
      free: availability === 'up' && TAKES_JOBS.test(state) ? free : undefined,
      maxMs: timeIn(time),
    };
  });
}

export function readQueue(text: string): QueuedJob[] {
  return rows(text, 8).map(([id, state, cpus, start, limit, elapsed, partitions, reason]) => ({
    id,
    state: stateOf(state),
    reason: reasonOf(reason),
    cpus: countIn(cpus) || 1,
    startsAtMs: 1000 * countIn(start) || undefined,
    jobLimitMs: timeIn(limit),
    elapsedMs: timeIn(elapsed) ?? 0,
    partitions: partitions.split(','),
  }));
}

/** Our jobs are named OWNER:MARK:KEY. The account's other jobs, another gateway's among them, are left out. */
export function readOwnJobs(text: string, mark: string): OwnJob[] {
  return rows(text, 6).flatMap(([id, state, elapsed, nodeList, name, reason]) => {
    const [, jobMark, key] = name.split(':');
    if (jobMark !== mark || !key || !/^\d+$/.test(id)) return [];
    const standing = { state: stateOf(state), end: endOf(state), reason: reasonOf(reason) };
    return { ...standing, key: key as AttemptKey, id, nodeList, elapsedMs: timeIn(elapsed) ?? 0 };
  });
}

/** Reads "12", "12;cluster" or "Submitted batch job 12 on cluster c3", among whatever a site's wrapper prints. */
export function readJobId(text: string): string | undefined {
  const idInSentence = /^[ \t]*Submitted batch job (\d+)\b/m.exec(text)?.[1];
  const bare = [...text.matchAll(/^[ \t]*(\d+)(?:;\S+)?[ \t]*$/gm)].map(([, id]) => id);
  // If there are two bare numbers, either might be the id, so the job is found by its name instead.
  return idInSentence ?? (bare.length === 1 ? bare[0] : undefined);
}
