import { realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { COPY_DIR, SRUN_SIGN_DIR } from '@intertie/core';
import { TREE_ROOT } from '@intertie/protocol';
import { uniq } from 'es-toolkit';
import { generatedProgram, generatedTree } from '../../trees/generated-tree.ts';
import type { TreeSource } from '../../trees/tree-source.ts';
import { programsNamed } from '../submission/programs.ts';
import { SRUN } from './srun.ts';

/** `programs` are named by their paths within COPY_DIR. */
export function ownTree(programs: Record<string, string | Uint8Array>): TreeSource {
  const files = Object.entries(programs).map(([name, text]) =>
    generatedProgram(`${TREE_ROOT}/${name}`, text),
  );
  const tree = generatedTree(COPY_DIR, "the job's script", [
    ...uniq(files.map(({ path }) => dirname(path))).map((path) => ({ kind: 'directory', path }) as const),
    ...files,
  ]);
  const signDir = { path: `${TREE_ROOT}/${basename(SRUN_SIGN_DIR)}`, executable: false, unlisted: true };
  const read: TreeSource['read'] = async () => {
    const content = await tree.read();
    return { ...content, entries: [...content.entries, signDir] };
  };
  return { ...tree, read };
}

/** A stand-in for each srun that the job may find. One that is a link to some other program is left as it is. */
export function srunTrees(searchPath: string | undefined): TreeSource[] {
  const found = [searchPath, undefined].flatMap((path) => programsNamed('srun', path));
  return uniq(found.map((path) => realpathSync(path)))
    .filter((path) => basename(path) === 'srun')
    .map((path) => generatedTree(path, 'the stand-in for srun', [generatedProgram(TREE_ROOT, SRUN)]));
}
