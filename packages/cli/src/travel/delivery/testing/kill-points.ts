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

/** A kill loses nothing that is cached, so the tests need not wait for `sync`. */
export const shimsFor = (dir, kill) =>
  PROGRAMS.map((name) => [name, countingShim(dir, `/usr/bin/${name === 'sync' ? 'true' : name}`, kill)]);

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

/**
 * A module for `node --require`, which hands itself on to the agent. ~/stop-at holds a job's id, a kind of step and a
 * number. Before that step the agent writes its process id and the call to ~/stopped, and waits until that is removed.
 * - "change" counts what changes a file of that job's delivery, or the job. Like calls in a row count as one.
 * - "request" counts requests for a copy's result.
 * - Any other word counts the calls that contain it.
 * If there are too few, it stops at its last change, or at the claim, which follows its last request.
 */
export const AGENT_STOPPER = `
const [fs, processes, http] = [require('node:fs'), require('node:child_process'), require('node:http')];
const { existsSync, readFileSync, renameSync, rmSync, writeFileSync } = fs;
const [stopAt, stopped] = ['stop-at', 'stopped'].map((name) => __dirname + '/' + name);
let steps = 0, previous;
function before(name, args) {
  const [id, kind, number] = existsSync(stopAt) ? readFileSync(stopAt, 'utf8').trim().split(' ') : [];
  if (!number) return;
  const call = name + ' ' + JSON.stringify(args.slice(0, name === 'request' ? 1 : 2));
  const isOfJob = new RegExp('(deliveries/|replaced/|delivery-|JobId=)' + id).test(call) && !/clock-|StartTime/.test(call);
  const isStep = kind === 'request' ? /jobs.*(tasks|outputs|files)/.test(call) && name === kind : isOfJob && (kind === 'change' || call.includes(kind));
  const isRepeat = name === previous && name.endsWith('Sync') && args[1] !== '';
  const isLast = isOfJob && call.includes(kind === 'request' ? '/claims/' : '/settled');
  if (isStep) previous = name;
  if (!isLast && (!isStep || isRepeat || steps++ < Number(number))) return;
  [steps, previous] = [0];
  rmSync(stopAt);
  writeFileSync(stopped + '.new', process.pid + ' ' + call);
  renameSync(stopped + '.new', stopped);
  while (existsSync(stopped)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
}
const watch = (module, name) => {
  const real = module[name];
  const watched = (call) => (...args) => (before(name, args), call(...args));
  module[name] = watched(real);
  const promised = require('node:util').promisify.custom;
  if (real[promised]) module[name][promised] = watched(real[promised]);
};
if (process.argv[1].endsWith('agent.js')) {
  for (const name of ['mkdirSync', 'renameSync', 'symlinkSync', 'writeFileSync']) watch(fs, name);
  watch(processes, 'execFile');
  watch(http, 'request');
} else {
  const { spawn } = processes;
  processes.spawn = (program, words, options) =>
    spawn(program, program === process.execPath ? ['--require', __filename, ...words] : words, options);
}
require('node:module').syncBuiltinESMExports();
`;
