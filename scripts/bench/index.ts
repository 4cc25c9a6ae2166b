// npm run bench [NAME...]. Each benchmark prints what it measured, and fails if a figure is out of its bounds.

import { dashboard } from './dashboard.ts';
import { endurance } from './endurance.ts';
import { fairShare } from './fair-share.ts';
import { forwarding } from './forwarding.ts';
import { gossipBytes } from './gossip-bytes.ts';
import { idle } from './idle.ts';
import { largeFiles } from './large-files.ts';
import { bigArray, manyJobs } from './long-queue.ts';
import { manyTasks } from './many-tasks.ts';
import { forecasts, parts, runtimes, speeds, waits } from './placement.ts';
import { blackHole, favours, gossip, liars, reliability, verify } from './reputation.ts';
import { retention } from './retention.ts';
import { simGrid, simMixed, simReferences, simScaling } from './sim.ts';
import { speedChange } from './speed-change.ts';
import { staging } from './staging.ts';
import { type Benchmark, Figures } from './support/figures.ts';
import { sweep } from './sweep.ts';
import { thousand } from './thousand.ts';

const BENCHMARKS: Record<string, Benchmark> = {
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
  console.log(`${name}:`);
  const figures = new Figures();
  await BENCHMARKS[name]?.(figures);
  if (figures.missed.length === 0) continue;
  console.log(`  OUT OF BOUNDS: ${figures.missed.join('; ')}`);
  process.exitCode = 1;
}
