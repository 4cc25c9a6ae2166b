// Shims for the programs that a cluster has and a task lacks, such as `module` and `conda`. A site's tag has already
// done their work when the script starts.
import { pickBy } from 'es-toolkit';
import type { JobOptions } from '../arguments/job-options.ts';
import type { Environment } from '../environments/environment.ts';
import type { LocalFile } from '../files/local-entry.ts';
import { generatedProgram } from '../trees/generated-tree.ts';
import { type LauncherSettings, launcherScript, SUPPORT_DIR } from './launcher.ts';
import { moduleShim } from './module-shim.ts';
import { srunScript } from './srun/script.ts';

export const LAUNCHER_PATH = `${SUPPORT_DIR}/launch`;

/** The launcher and the shims. The less common shims are sent only if the script mentions them. */
export function supportFiles(
  launch: LauncherSettings,
  scriptText: string,
  { tags = [], image }: JobOptions,
  environments: Environment[],
): LocalFile[] {
  const load =
    tags.length > 0
      ? ':'
      : `echo "Nothing can load \\"$*\\" here. Add #INTERTIE --conda NAME for an environment of yours, or --needs TAG for a site's." >&2; exit 1`;
  const conda = `#!/bin/sh
case $1 in
  activate) ${load} ;;
  deactivate|init|shell*) ;;
  *) PATH=\${PATH#*/${SUPPORT_DIR}/bin:}; exec "\${0##*/}" "$@" ;;
esac
`;
  const module = moduleShim(scriptText, tags, environments);
  const condaShims = { activate: `#!/bin/sh\n${load}\n`, conda, mamba: conda, micromamba: conda };
  // A conda environment that the job carries comes with shims of its own, and an image may have the real programs.
  const optionalShims = {
    ml: module,
    ...(image || environments.some(({ kind }) => kind === 'conda') ? {} : condaShims),
  };
  const mentioned = pickBy(optionalShims, (_, name) => new RegExp(`\\b${name}\\b`).test(scriptText));
  const shims = { module, ...(launch.allocation && { srun: srunScript(launch.allocation) }), ...mentioned };
  return [
    generatedProgram(LAUNCHER_PATH, launcherScript(launch)),
    ...Object.entries(shims).map(([name, text]) => generatedProgram(`${SUPPORT_DIR}/bin/${name}`, text)),
  ];
}
