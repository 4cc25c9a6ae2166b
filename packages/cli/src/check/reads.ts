import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { UserError } from '@intertie/common';
import { fillIn } from '@intertie/protocol';
import { gather } from '../files/gather.ts';
import { type Finding, problem, remark } from './finding.ts';
import { isInTask } from './outside-paths.ts';
import { asGlob, UNKNOWN } from './scope.ts';
import { covers, type TaskFiles } from './task-files.ts';
import type { PathUse, Trace } from './trace.ts';

const RESULTS_DIRECTORY = /^(results?|out|outputs?|logs?)([/_-]|$)/i;
const LOOKS_LIKE_A_FILE = /^[\w./{}-]+\.[a-z]\w*$/i;
/** Bioinformatics tools, such as bwa and samtools, also open index files that add these endings to a file's name. */
const INDEX_ENDINGS = ['bwt', 'fai', 'bai', 'crai', 'tbi', 'csi', '1.bt2', '1.ht2'];

export interface Reads {
  findings: Finding[];
  /** The paths that the script writes, makes or removes, and those that only look like results. */
  writes: PathUse[];
}

/** Finds undeclared inputs. A path is an input if it exists on disk and the script has not written it earlier. */
export async function readsOf({ paths }: Trace, files: TaskFiles, outputs: string[]): Promise<Reads> {
  const findings: Finding[] = [];
  const writes: PathUse[] = [];
  const suggested: string[] = [];
  for (const named of paths) {
    const use = { ...named, path: named.path.replace(/(?<=.)\/$/, '') };
    const { line, path, role } = use;
    if (!isInTask(path) || role === 'assign' || path === '.' || /^[\0*]+$/.test(path)) continue;
    if (role === 'write' || role === 'make' || role === 'remove') {
      const isDirectory = role === 'write' && (named.path.endsWith('/') || files.isDirectoryHere(path));
      writes.push(isDirectory ? { ...use, path: `${path}/${UNKNOWN}` } : use);
      continue;
    }
    const isWritten = writes.some((write) => write.role === 'write' && covers(write.path, path));
    if (isWritten || suggested.some((input) => covers(input, path))) continue;

    const { isHere, missing, isSent } = await files.presenceOf(path);
    if (isHere && isSent && !missing) {
      findings.push(...(await indexFindings(use, files, suggested)));
      continue;
    }
    const isMade = writes.some((write) => write.role === 'make' && covers(write.path, path));
    // The results of an earlier run may exist on disk too, but they are not inputs.
    const isResult =
      isMade ||
      outputs.some((pattern) => covers(pattern, path)) ||
      (RESULTS_DIRECTORY.test(path) && (role === 'last' || !isHere) && (isHere || path.includes('/')));
    if (isResult && (role === 'last' || role === 'mention')) {
      writes.push({ ...use, role: 'write', path: files.isDirectoryHere(path) ? `${path}/${UNKNOWN}` : path });
    } else if (isHere && missing) {
      const cause = `${missing} does not exist, though other tasks have their ${asGlob(path)}.`;
      findings.push(problem(line, `${cause} Make it, or change the array.`));
    } else if (isHere && !(isMade && files.isDirectoryHere(path))) {
      findings.push(await undeclared(use, files.firstIndex), ...(await indexFindings(use, files, suggested)));
      suggested.push(path);
    } else if (!isHere) {
      const indexes = await indexFindings(use, files, suggested);
      findings.push(...indexes);
      if (indexes.length > 0 || isResult) continue;
      if (role === 'run' && !path.includes(UNKNOWN))
        findings.push(remark(line, `${path} is not here. The script must make it before it runs it.`));
      if (role === 'run' || role === 'text-or-file' || !LOOKS_LIKE_A_FILE.test(path)) continue;
      if (role === 'read' || files.isDirectoryHere(posix.dirname(path)))
        findings.push(remark(line, `${path} is not here. If the script reads it, it must make it first.`));
    }
  }
  return { findings, writes };
}

async function undeclared({ line, path }: PathUse, firstIndex: number): Promise<Finding> {
  try {
    await gather([fillIn(asGlob(path), firstIndex)]);
  } catch (error) {
    if (error instanceof UserError) return problem(line, error.message);
    throw error;
  }
  const value = asGlob(path);
  const caveat = value === path ? '' : ' Part of the name is computed, so all that match would be sent.';
  return problem(line, `${value} is not declared as an input.${caveat}`, { option: '--in', value });
}

async function indexFindings(
  { line, path }: PathUse,
  files: TaskFiles,
  suggested: string[],
): Promise<Finding[]> {
  const value = `${path}.*`;
  if (!/^[\w./-]+$/.test(path) || suggested.includes(value)) return [];
  const index = INDEX_ENDINGS.map((ending) => `${path}.${ending}`).find((name) => existsSync(name));
  if (!index || (await files.presenceOf(index)).isSent) return [];
  suggested.push(value);
  const text = `${path} has an index beside it, ${posix.basename(index)}, that is not declared.`;
  return [problem(line, text, { option: '--in', value })];
}
