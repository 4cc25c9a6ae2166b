import { posix } from 'node:path';
import { THIS_PLATFORM, thisMachinesAbi } from '@intertie/common';
import { combinedAbi } from '@intertie/core';
import { type Abi, hasImage } from '@intertie/protocol';
import { once } from 'es-toolkit';
import { isDiskFile } from '../files/local-entry.ts';
import { remembered } from '../files/user-cache.ts';
import { mayBeProgram, needsOfFile, needsOfFiles } from '../programs/program-needs.ts';
import { type CarriedTree, isCarried } from '../trees/carried-tree.ts';
import { entriesOf, type JobInputs } from './inputs.ts';
import type { JobPlan } from './plan.ts';

const abiHere = once(thisMachinesAbi);

/** What the programs among a job's inputs and carried trees need of a partner, if anything. */
export function programNeedsOf({ request, trees }: JobPlan, inputs: JobInputs): Abi | undefined {
  // A job for any platform chooses among its programs by itself.
  if (request.platform === 'any') return undefined;
  const arch = (request.platform ?? THIS_PLATFORM).replace(/^.*-/, '');
  const carried = trees.filter(isCarried);
  const programs = entriesOf(inputs).filter(isDiskFile).filter(mayBeProgram);
  const command = posix.normalize(request.command[0] ?? '');
  const commandFile = [programs, ...carried.map((tree) => tree.files)]
    .flat()
    .find(({ path }) => path === command);
  const { cpuLevel, libc } = [
    // A conda environment has records of its own.
    request.programs ?? {},
    programs.length > 0 ? needsOfFiles(programs, arch, abiHere()) : {},
    ...carried.map((tree) => needsOfTree(tree, arch)),
    commandFile ? needsOfCommand(commandFile.source, arch) : {},
  ].reduce(combinedAbi);
  // An image has its own C library.
  const needs = { cpuLevel, libc: hasImage(trees) ? undefined : libc };
  return (needs.cpuLevel ?? needs.libc) ? needs : undefined;
}

function needsOfTree({ identity, files }: CarriedTree, arch: string): Abi {
  // Machines that share a home directory share the cache too.
  const key = identity && `programs 1 ${arch} ${JSON.stringify(abiHere())} ${identity}`;
  return remembered(key, () => needsOfFiles(files.filter(mayBeProgram), arch, abiHere()));
}

/** The command is no stray, even if it was built for a newer machine. A glibc system may have musl beside it, though. */
function needsOfCommand(source: string, arch: string): Abi {
  const { cpuLevel, libc } = needsOfFile(source, arch) ?? {};
  return { cpuLevel, libc: libc === 'musl' ? undefined : libc };
}
