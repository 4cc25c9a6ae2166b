import files from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import type { SiteConditions } from '../testnet/conditions.ts';

/** The script that runs inside an attempt's sandbox, and starts the user's command. */
const COMMAND_SCRIPT = /\/tasks\/[^/]+\/command$/;

/** Descriptor 3 tells the site that the task was set up, so the failure looks like the user's own. */
const FAIL = `echo >&3
echo 'This site of the testnet is faulty, and fails the task.' >&2
exit 1
`;

/** Corrupts the files that are newer than `.began`, since those are the task's outputs and not its inputs. */
const CORRUPT = `find . -type f -newer "$TMPDIR/.began" -exec sh -c 'for file; do echo "$0" >>"$file"; done' "$noise" {} +
echo "$noise"`;

/** Makes tasks slow or faulty, by rewriting each one's script as the daemon saves it. */
export function tamperWithTasks(conditions: () => SiteConditions): void {
  const { writeFileSync } = files;
  files.writeFileSync = (path, data, options) => {
    const isScript = typeof path === 'string' && typeof data === 'string' && COMMAND_SCRIPT.test(path);
    return writeFileSync(path, isScript ? tampered(data, conditions()) : data, options);
  };
  syncBuiltinESMExports();
}

function tampered(script: string, { slowdown, failing, corrupting }: SiteConditions): string {
  if (Math.random() < failing) return FAIL;
  const corrupts = Math.random() < corrupting;
  if (slowdown === 1 && !corrupts) return script;
  // The script's first two lines enter the task's directory and set the site's variables. The sleep allows for coarse file times.
  return `${script.split('\n', 2).join('\n')}
${corrupts ? 'noise=$(cat /proc/sys/kernel/random/uuid); touch "$TMPDIR/.began"; sleep 0.02' : ''}
began=$(cut -d' ' -f1 /proc/uptime)
(
${script})
code=$?
${corrupts ? CORRUPT : ''}
sleep "$(awk -v began="$began" '{ printf "%.2f", ($1 - began) * ${slowdown - 1} }' /proc/uptime)"
exit "$code"
`;
}
