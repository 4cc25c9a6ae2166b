// Ways to kill the product at its Nth step from outside, so that it needs no hook for tests.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Every program with which deliver.sh changes anything, and those between which it writes its marks. */
const PROGRAMS = 'cat chmod cp find ln mkdir mv readlink rm rmdir sync tail touch'.split(' ');

/**
 * Shell for a program that counts its calls in DIR/steps, and runs `kill` in place of the call whose number is in
 * DIR/kill-at. An `mv` of several files first moves one of them, as if it died half-way.
 */
export function countingShim(dir, real, kill) {
  return `if read -r at <'${dir}/kill-at' && read -r steps <'${dir}/steps'; then
  echo $((steps + 1)) >'${dir}/steps'
  if [ $steps = $at ]; then
    [ "$1 $3" != '-nt --' ] || ${real} "$1" "$2" -- "$4"
    echo "\${0##*/}" >'${dir}/killed'; ${kill}
  fi
fi 2>/dev/null
exec ${real} "$@"`;
}

export const shimsFor = (dir, kill) =>
  PROGRAMS.map((name) => [name, countingShim(dir, `/usr/bin/${name}`, kill)]);

export function armShims(dir, step) {
  rmSync(join(dir, 'killed'), { force: true });
  writeFileSync(join(dir, 'steps'), '0\n');
  writeFileSync(join(dir, 'kill-at'), `${step}\n`);
}

/** Returns the program at which the kill came, or undefined if there were fewer steps. */
export function disarmShims(dir) {
  rmSync(join(dir, 'kill-at'));
  return existsSync(join(dir, 'killed')) ? readFileSync(join(dir, 'killed'), 'utf8').trim() : undefined;
}

/** A module for `node --require` that kills its process before the change of a file or the command numbered KILL_AT. */
export const NODE_KILLER = `
let steps = 0;
const count = (module, names) => {
  for (const name of names.split(' ')) {
    const real = module[name];
    const counted = (call) => (...args) => {
      if (steps++ === Number(process.env.KILL_AT)) process.kill(process.pid, 'SIGKILL');
      return call(...args);
    };
    module[name] = counted(real);
    const promised = require('node:util').promisify.custom;
    if (real[promised]) module[name][promised] = counted(real[promised]);
  }
};
count(require('node:fs'), 'mkdirSync renameSync symlinkSync linkSync writeFileSync chmodSync');
count(require('node:child_process'), 'execFile');
require('node:module').syncBuiltinESMExports();
`;
