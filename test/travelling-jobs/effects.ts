// What jobs left in a user's directories, with job ids, host names and times masked.
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { FIRST_JOB_ID } from '../../scripts/support/travel-sites.ts';

/** Our own files, and the caches that the manual says are not delivered. */
const IGNORED = /\/(__pycache__|\.cache|\.conda|\.config|\.local\/state|\.apptainer)$/;

const JOB_ID = new RegExp(`(?<!\\d\\.?)${String(FIRST_JOB_ID).slice(0, 3)}\\d{4}(?!\\d)`, 'g');
const MASKS = [
  [new RegExp(`(?<= on )(${hostname()}|\\S+(?= at ))`, 'g'), 'HOST'],
  [/\w{3} \w{3} [ \d]\d \d\d:\d\d:\d\d \w+ \d{4}/g, 'DATE'],
  [/\d+\.\d+(?= (CPU |real )?sec)|\dm\d+\.\d+s/g, 'DURATION'],
];

/** `names` maps job ids to the words that stand for them. */
export function effectsIn(sites, dirs, names) {
  const maskIds = (text) => text.replace(JOB_ID, (id) => `<${names.get(id) ?? 'job'}>`);
  const effects = {};
  const visit = (path) => {
    if (IGNORED.test(path)) return;
    const outside = sites.outside(path);
    const stats = lstatSync(outside);
    const effect = { mode: stats.mode.toString(8), owner: `${stats.uid}:${stats.gid}` };
    effects[maskIds(path)] = effect;
    if (stats.isDirectory()) for (const name of readdirSync(outside)) visit(join(path, name));
    else if (stats.isSymbolicLink()) effect.link = readlinkSync(outside);
    else {
      effect.names = stats.nlink;
      effect.content = MASKS.reduce((text, mask) => text.replace(...mask), maskIds(textOf(outside)));
    }
  };
  for (const dir of dirs) visit(dir);
  return effects;
}

/** A gzip file's header holds a time. */
function textOf(path) {
  const bytes = readFileSync(path);
  return (path.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString('latin1');
}
