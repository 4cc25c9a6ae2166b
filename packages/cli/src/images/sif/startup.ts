// Starts a command as Apptainer does, with the scripts that an image keeps in /.singularity.d.
import { quoted } from '@intertie/common';
import { union } from 'es-toolkit';
import type { Startup } from '../image.ts';
import { DEFAULT_PATH } from '../variables.ts';

export const ENV_DIR = '/.singularity.d/env';
export const RUNSCRIPT = '/.singularity.d/runscript';

/** Apptainer reads the scripts with a bash of its own, so they often use `source` and the like. */
export const SHELLS = ['/bin/bash', '/usr/bin/bash', '/bin/sh', '/usr/bin/sh'];

/** A larger script still runs, but is not looked into. */
export const MAX_SCRIPT_BYTES = 2 ** 20;

export interface ApptainerFiles {
  /** The first of SHELLS that the image has. */
  shell: string | undefined;
  /** The text of each script in ENV_DIR, by its name. */
  envScripts: Record<string, string>;
  runscript: string | undefined;
}

const QUOTED = String.raw`"((?:\\.|[^"\\])*)"`;
/** How Apptainer writes a Docker image's variable: as `export A="1"`, or as `export A="${A:-"1"}"`. */
const DOCKER_VARIABLE = new RegExp(String.raw`^export (\w+)=(?:"\$\{\1:-)?${QUOTED}(?:\}")?$`, 'gm');

const unescaped = (text = ''): string => text.replace(/\\([$`"\\])/g, '$1');

export function startupOf({ shell, envScripts, runscript }: ApptainerFiles, ownVariables: string[]): Startup {
  // These are set beforehand, since the script would yield to a task's defaults, such as its LANG. Apptainer 1.4
  // escapes each value twice, and its own interpreter undoes that, which a real shell does not.
  const env = Object.entries(envScripts)
    .filter(([name]) => name.startsWith('10-docker'))
    .flatMap(([, text]) => [...text.matchAll(DOCKER_VARIABLE)])
    .map(([, name, value]) => `${name}=${unescaped(unescaped(value))}`);
  // An image with no shell was converted from a Docker image, so its runscript is Apptainer's own and can be parsed.
  if (!shell)
    return {
      env,
      prefix: [],
      entrypoint: wordsOf('OCI_ENTRYPOINT', runscript),
      cmd: wordsOf('OCI_CMD', runscript),
    };
  return {
    env,
    prefix:
      Object.keys(envScripts).length > 0 ? [shell, '-c', environmentScript(ownVariables, env), 'sh'] : [],
    // Otherwise the runscript of a Docker image would read its arguments as shell.
    entrypoint:
      runscript === undefined ? [] : [shell, '-c', `SINGULARITY_NO_EVAL=1 exec ${RUNSCRIPT} "$@"`, 'sh'],
    cmd: [],
  };
}

/** The site's tags and its GPU driver add directories to these before the image's scripts run. */
const SEARCH_PATHS = ['PATH', 'LD_LIBRARY_PATH'];

/**
 * Runs the image's scripts, which may overwrite anything. It then puts back the directories that the site added to
 * those of `env`, and gives the user's `own` variables their values back.
 */
function environmentScript(own: string[], env: string[]): string {
  const restoreDirectories = (name: string): string => {
    const ofImage = env.findLast((each) => each.startsWith(`${name}=`))?.slice(name.length + 1) ?? '';
    return `_intertie_lost= _intertie_rest=$_intertie_${name}:
while [ -n "$_intertie_rest" ]; do
  _intertie_dir=\${_intertie_rest%%:*} _intertie_rest=\${_intertie_rest#*:}
  case ::$${name}:${quoted([ofImage, ...DEFAULT_PATH].join(':'))}: in
    *:"$_intertie_dir":*) ;; *) _intertie_lost=$_intertie_lost:$_intertie_dir ;;
  esac
done
[ -z "$_intertie_lost" ] || export ${name}="\${_intertie_lost#:}\${${name}:+:$${name}}"`;
  };
  return [
    ...union(own, SEARCH_PATHS).map((name) => `_intertie_${name}=$${name}`),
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
    ...SEARCH_PATHS.map(restoreDirectories),
    ...own.map((name) => `export ${name}="$_intertie_${name}"`),
    'exec "$@"',
  ].join('\n');
}

function wordsOf(name: string, runscript = ''): string[] {
  const [, list = ''] = new RegExp(`^${name}='(.*)'$`, 'm').exec(runscript) ?? [];
  const words = list.replaceAll(`'"'"'`, "'").matchAll(new RegExp(QUOTED, 'g'));
  return Array.from(words, ([, word]) => unescaped(word));
}
