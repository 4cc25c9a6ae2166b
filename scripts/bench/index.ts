// npm run bench [NAME...]. Each benchmark prints what it measured, and fails if a figure is out of its bounds.
import { kebabCase } from 'es-toolkit';
import * as exported from './benchmarks.ts';

const benchmarks = new Map(Object.entries(exported).map(([name, run]) => [kebabCase(name), run]));
const known = [...benchmarks.keys()];
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = names.find((name) => !benchmarks.has(name));
if (unknown) {
  console.error(`There is no benchmark ${unknown}. Choose from: ${known.join(', ')}.`);
  process.exit(2);
}
for (const name of names) {
  console.log(`${name}:`);
  await benchmarks.get(name)?.();
}
