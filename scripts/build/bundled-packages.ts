import { readFileSync, realpathSync } from 'node:fs';

const PACKAGE_DIR = /^.*node_modules\/(@[^/]+\/)?[^/]+/;

export interface BundledPackage {
  dir: string;
  name: string;
  version: string;
  /** An SPDX expression, such as "Apache-2.0 OR MIT". */
  license: string;
  author: string | undefined;
  /** One of the files in patches/ was applied to it. */
  isPatched: boolean;
}

/** The packages of other people that these files belong to, in the order of their names. */
export function bundledPackages(files: string[]): BundledPackage[] {
  const dirs = new Set(files.flatMap((file) => PACKAGE_DIR.exec(file)?.[0] ?? []));
  const packages = [...dirs].map((dir) => readPackage(realpathSync(dir)));
  const distinct = new Map(packages.map((each) => [`${each.name} ${each.version}`, each]));
  return [...distinct].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, each]) => each);
}

function readPackage(dir: string): BundledPackage {
  const { name, version, license, author } = JSON.parse(readFileSync(`${dir}/package.json`, 'utf8'));
  if (typeof license !== 'string') throw new Error(`${name} declares no licence, so it cannot be bundled.`);
  const isPatched = dir.includes('_patch_hash=');
  return { dir, name, version, license, author: author?.name ?? author, isPatched };
}
