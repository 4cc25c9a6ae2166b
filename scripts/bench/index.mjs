// npm run bench [NAME...]. Each benchmark prints what it measured, and fails if it misses its target.
import { dashboard } from './dashboard.mjs';
import { endurance } from './endurance.mjs';
import { fairShare } from './fair-share.mjs';
import { forwarding } from './forwarding.mjs';
import { gossipBytes } from './gossip-bytes.mjs';
import { idle } from './idle.mjs';
import { largeFiles } from './large-files.mjs';
import { bigArray, manyJobs } from './long-queue.mjs';
import { manyTasks } from './many-tasks.mjs';
import { forecasts, parts, runtimes, speeds, waits } from './placement.mjs';
import { blackHole, favours, gossip, liars, reliability, verify } from './reputation.mjs';
import { retention } from './retention.mjs';
import { simGrid, simMixed, simReferences, simScaling } from './sim.mjs';
import { speedChange } from './speed-change.mjs';
import { staging } from './staging.mjs';
import { sweep } from './sweep.mjs';
import { thousand } from './thousand.mjs';

const BENCHMARKS = {
  sweep,
  forwarding,
  staging,
  'large-files': largeFiles,
  'many-tasks': manyTasks,
  'big-array': bigArray,
  'many-jobs': manyJobs,
  idle,
  endurance,
  retention,
  'fair-share': fairShare,
  dashboard,
  'sim-references': simReferences,
  'sim-mixed': simMixed,
  'sim-scaling': simScaling,
  'sim-grid': simGrid,
  thousand,
  'gossip-bytes': gossipBytes,
  waits,
  speeds,
  'speed-change': speedChange,
  runtimes,
  forecasts,
  parts,
  'black-hole': blackHole,
  gossip,
  liars,
  verify,
  reliability,
  favours,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = names.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) {
  console.error(`There is no benchmark ${unknown}. Choose from: ${Object.keys(BENCHMARKS).join(', ')}.`);
  process.exit(2);
}
for (const name of names) {
  const { figures, missed } = await BENCHMARKS[name]();
  console.log(`${name}: ${figures}${missed ? `. MISSED: ${missed}` : ''}`);
  if (missed) process.exitCode = 1;
}
