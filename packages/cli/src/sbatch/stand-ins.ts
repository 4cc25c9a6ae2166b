// Programs that a cluster has and a task has not. A site's tag has done their work before the script starts.
import type { LocalFile } from '../files/gather.ts';
import { type LauncherSettings, launcherScript, SUPPORT_DIR } from './launcher.ts';
import { srunScript } from './srun.ts';

export const LAUNCHER_PATH = `${SUPPORT_DIR}/launch`;

/** The launcher, and the stand-ins. Each costs a mount, so the rarer ones go only with a script that names them. */
export function supportFiles(launch: LauncherSettings, scriptText: string, hasTags: boolean): LocalFile[] {
  const load = hasTags
    ? ':'
    : `echo "Nothing can load \\"$*\\" here: software comes from a site's tag. Add #INTERTIE --needs TAG." >&2; exit 1`;
  const conda = `case $1 in
  activate) ${load} ;;
  deactivate|init|shell*) ;;
  *) PATH=\${PATH#*/${SUPPORT_DIR}/bin:}; exec "\${0##*/}" "$@" ;;
esac`;
  const module = `for word; do case $word in load|add|try-load|swap|switch|restore) ${load} ;; esac; done`;
  const rarer = {
    ml: `case $1 in ''|purge|list) ;; *) ${load} ;; esac`,
    activate: load,
    conda,
    mamba: conda,
    micromamba: conda,
  };
  const named = Object.entries(rarer).filter(([name]) => new RegExp(`\\b${name}\\b`).test(scriptText));
  return [
    program(LAUNCHER_PATH, launcherScript(launch)),
    program(`${SUPPORT_DIR}/bin/srun`, srunScript(launch.ranks !== undefined)),
    ...[['module', module], ...named].map(([name, body]) =>
      program(`${SUPPORT_DIR}/bin/${name}`, `#!/bin/sh\n${body}\n`),
    ),
  ];
}

function program(path: string, text: string): LocalFile {
  const source = Buffer.from(text);
  return { kind: 'file', path, bytes: source.length, executable: true, source };
}
