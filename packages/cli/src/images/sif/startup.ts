// Starts a command as Apptainer does, with the scripts that an image keeps in /.singularity.d.
import { quoted } from '@intertie/common';
import type { Startup } from '../image.ts';
import { DEFAULT_PATH, TASK_VARIABLES } from '../variables.ts';

export const ENV_DIR = '/.singularity.d/env';
export const RUNSCRIPT = '/.singularity.d/runscript';

/** Apptainer reads the scripts with a bash of its own, so they often use `source` and the like. */
export const SHELLS = ['/bin/bash', '/usr/bin/bash', '/bin/sh', '/usr/bin/sh'];

/** A larger script still runs, but is not looked into. */
export const MAX_SCRIPT_BYTES = 2 ** 20;

export interface ApptainerFiles {
  /** The first of SHELLS that the image has. */
  shell: string | undefined;
  /** The text of each script in ENV_DIR, in the order of their names. */
  envScripts: string[];
  runscript: string | undefined;
}

/** How Apptainer writes a Docker image's variable, which then yields to one that is already set. */
const DOCKER_VARIABLE = /^export (\w+)="\$\{\1:-"/gm;
const QUOTED = String.raw`"((?:\\.|[^"\\])*)"`;

export function startupOf(files: ApptainerFiles, ownVariables: string[]): Startup {
  const { shell, envScripts, runscript } = files;
  if (!shell) return startupWithoutShell(files);
  return {
    env: [],
    prefix: envScripts.length > 0 ? [shell, '-c', environmentScript(files, ownVariables), 'sh'] : [],
    // Otherwise the runscript of a Docker image would read its arguments as shell.
    entrypoint:
      runscript === undefined ? [] : [shell, '-c', `SINGULARITY_NO_EVAL=1 exec ${RUNSCRIPT} "$@"`, 'sh'],
    cmd: [],
  };
}

function environmentScript({ envScripts }: ApptainerFiles, own: string[]): string {
  const ofDocker = envScripts.flatMap((text) =>
    Array.from(text.matchAll(DOCKER_VARIABLE), ([, name = '']) => name),
  );
  const defaults = ofDocker.filter((name) => !own.includes(name) && !TASK_VARIABLES.includes(name));
  return [
    ...own.map((name) => `_intertie_${name}=$${name}`),
    `unset _ ${defaults.join(' ')}`,
    'command -v source >/dev/null || alias source=.',
    // A function hides the command's words from the scripts.
    `_intertie_load() {
for _intertie_script in ${ENV_DIR}/*.sh; do
  [ ! -f "$_intertie_script" ] || . "$_intertie_script"
  case $_intertie_script in */10-docker*.sh) for _intertie_dir in ${quoted(...DEFAULT_PATH)}; do
    case :$PATH: in *:$_intertie_dir:*) ;; *) PATH=$PATH:$_intertie_dir ;; esac
  done ;; esac
done
}`,
    '_intertie_load </dev/null',
    ...own.map((name) => `export ${name}="$_intertie_${name}"`),
    'exec "$@"',
  ].join('\n');
}

/** An image with no shell was converted from a Docker image, so its scripts are Apptainer's own and can be parsed. */
function startupWithoutShell({ envScripts, runscript = '' }: ApptainerFiles): Startup {
  const unescaped = (text = ''): string => text.replace(/\\([$`"\\])/g, '$1');
  const assignment = new RegExp(String.raw`^export (\w+)=(?:"\$\{\1:-)?${QUOTED}(?:\}")?$`, 'gm');
  const env = Array.from(
    envScripts.join('\n').matchAll(assignment),
    ([, name, value]) => `${name}=${unescaped(value)}`,
  );
  const wordsOf = (name: string): string[] => {
    const [, list = ''] = new RegExp(`^${name}='(.*)'$`, 'm').exec(runscript) ?? [];
    const words = list.replaceAll(`'"'"'`, "'").matchAll(new RegExp(QUOTED, 'g'));
    return Array.from(words, ([, word]) => unescaped(word));
  };
  return { env, prefix: [], entrypoint: wordsOf('OCI_ENTRYPOINT'), cmd: wordsOf('OCI_CMD') };
}
