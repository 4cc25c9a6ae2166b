// npm run bench [NAME...]. Each benchmark prints what it measured, and fails if a figure is out of its bounds.
import { readdirSync } from 'node:fs';
import { kebabCase } from 'es-toolkit';

// Every function that a file in this folder exports is a benchmark: `largeFiles` is run as `large-files`.
const files = readdirSync(import.meta.dirname).filter((name) => name.endsWith('.ts') && name !== 'index.ts');
const modules = await Promise.all(files.map((name) => import(`./${name}`)));
const exported = modules.flatMap((each) => Object.entries<() => Promise<void>>(each));
const benchmarks = new Map(exported.map(([name, run]) => [kebabCase(name), run]));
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
