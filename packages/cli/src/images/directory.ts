// An image that is already unpacked: a root file system, or a sandbox of Apptainer's.
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '@intertie/common';
import { noteLeftOut } from '../files/left-out.ts';
import { isInside } from '../files/paths.ts';
import { readElf } from '../programs/elf.ts';
import { carriedTree } from '../trees/carried-tree.ts';
import { realHome } from '../trees/carry.ts';
import type { WalkRules } from '../trees/tree-walker.ts';
import type { Image } from './image.ts';
import { checkPlatform } from './platform.ts';
import { ENV_DIR, MAX_SCRIPT_BYTES, RUNSCRIPT, SHELLS, startupOf } from './sif/startup.ts';

/** A directory with none of these was named by mistake, and must not be sent. */
const SIGNS_OF_ROOT = ['/bin/sh', '/bin/busybox', '/usr/bin', ENV_DIR];
/** These are mounted anew for each task. */
const KERNEL_DIRS = ['dev', 'proc', 'sys'];
/** One of these shows the architecture. */
const PROGRAMS = [...SHELLS, '/bin/busybox', '/usr/bin/env'];

export async function directoryImage(
  path: string,
  platform: string,
  leavesOut: WalkRules['skips'],
): Promise<Image> {
  const root = realpathSync(path);
  if ([realHome(), '/usr/bin'].some((own) => isInside(root, own)))
    throw new UserError(
      "It holds your home or this machine's own system, so it is no image. Check the path.",
    );
  // No link is followed, since an absolute one would lead to this machine's files.
  const statsOf = (inside: string): Stats | undefined => {
    const parent = dirname(join(root, inside));
    const isReal = existsSync(parent) && realpathSync(parent) === parent && lstatSync(parent).isDirectory();
    return isReal ? lstatSync(join(root, inside), { throwIfNoEntry: false }) : undefined;
  };
  const textAt = (inside: string): string => {
    const stats = statsOf(inside);
    return stats?.isFile() && stats.size <= MAX_SCRIPT_BYTES ? readFileSync(join(root, inside), 'utf8') : '';
  };

  if (!SIGNS_OF_ROOT.some(statsOf)) {
    throw new UserError(
      "It is neither an OCI layout nor an image's root file system, which has bin/sh or usr/bin in it. Check the path.",
    );
  }
  const programs = PROGRAMS.filter((each) => statsOf(each)?.isFile());
  const [elf] = programs.flatMap((each) => readElf(join(root, each)) ?? []);
  if (elf) checkPlatform(`linux-${elf.arch}`, platform);

  const names = statsOf(ENV_DIR)?.isDirectory() ? readdirSync(join(root, ENV_DIR)) : [];
  const files = {
    shell: SHELLS.find(statsOf),
    envScripts: Object.fromEntries(
      names.filter((name) => name.endsWith('.sh')).map((name) => [name, textAt(`${ENV_DIR}/${name}`)]),
    ),
    runscript: statsOf(RUNSCRIPT) && textAt(RUNSCRIPT),
  };
  const kernelDirs = KERNEL_DIRS.map((name) => join(root, name));
  const skips = (each: string): boolean => kernelDirs.includes(dirname(each)) || Boolean(leavesOut?.(each));
  const tree = carriedTree(root, { label: `--image ${path}`, skips });
  noteLeftOut(tree.leftOut);
  return { digest: undefined, tree, startup: (own) => startupOf(files, own) };
}
