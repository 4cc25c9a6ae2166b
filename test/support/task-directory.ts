// What holds for a task's directory on every back end, with or without a sandbox.
import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { scratch } from './command.ts';

/** Beyond what is copied for each task. */
export const MANY_FILES = 300;

const PREPARE = `
  mkdir ref small private; echo ACGT > ref/genome.fa; echo x > small/x; chmod 700 private
  for name in append sed gzip move remove touch swap1 swap2 chmod left; do echo $name | cut -c 1-4 > ref/$name; done
  echo 1 > ref/swap1; echo 2 > ref/swap2; chmod 640 ref/left; chmod 444 ref/genome.fa
  ln -s ref/genome.fa genome; ln -s ../small ref/up; ln -s made/later dangling
  find . -exec touch -h -d '2020-01-02 03:04:05.678901' {} +; touch -d 2021-01-01 ref/left`;

const TASK = `
  find . ! -name . ! -type l -printf '%p %m %T@\\n' -o -type l -printf '%p %l %T@\\n' | sort
  set -e
  cat genome > ref/genome.fa.fai; echo more >> ref/append; sed -i s/s/S/ ref/sed; gzip -n ref/gzip
  mv ref/move ref/moved; rm ref/remove; touch -d 2022-02-02 ref/touch; cp -p ref/swap2 ref/swap1; chmod 751 ref/chmod
  perl -e 'rename "small", "renamed" or die $!'
  mkdir -m 750 made; echo new > made/later; ln -s later made/latest; ln -sfn ref/left genome
  touch -h -d '2023-03-03 03:03:03.000003' made made/* genome ref/genome.fa.fai ref/append ref/sed renamed`;

function describeTree(root) {
  const paths = readdirSync(root, { recursive: true }).filter((path) => !/^\.intertie|^ref\/up\//.test(path));
  return Object.fromEntries(
    paths.map((path) => {
      const stats = lstatSync(join(root, path), { bigint: true });
      if (stats.isDirectory()) return [path, stats.mode.toString(8)];
      const content = (stats.isFile() ? readFileSync : readlinkSync)(join(root, path), 'latin1');
      return [path, `${stats.mode.toString(8)} ${stats.mtimeNs / 1000n} ${content}`];
    }),
  );
}

/** Runs one script here and at `site`, twice, and compares what each saw and left. */
export async function expectOrdinaryDirectory(net, site, extraFiles) {
  const original = scratch(
    Object.fromEntries(Array.from({ length: extraFiles }, (_, at) => [`extra/${at}`, 'same'])),
  );
  const sh = (script, cwd) =>
    execFileSync('sh', ['-c', script], { cwd, encoding: 'utf8', env: { PATH: process.env.PATH, TZ: 'UTC' } });
  sh(`${PREPARE}; [ ! -e extra ] || mv extra ref; touch -d 2020-01-01 ref`, original);
  const copy = () => {
    const dir = scratch();
    sh(`cp -a ${original}/. .`, dir);
    return dir;
  };
  const home = copy();
  const seen = sh(`export LC_ALL=C; ${TASK}`, home);
  // The second run shows that the first changed nothing in a cache. Only an array's tasks share their inputs.
  for (const indices of ['1-2', '1']) {
    const away = copy();
    const options = [
      '--sites',
      site,
      '--array',
      indices,
      '--in',
      '.',
      '--env',
      'TZ=UTC',
      '--env',
      'LC_ALL=C',
    ];
    const script = `[ {index} = 1 ] || exit 0; ${TASK}`;
    const printed = await net.ok(['run', '-n', ...options, '--', 'sh', '-c', script], away);
    // Some versions of Node.js set half a microsecond more.
    expect(printed.replace(/(\.\d{6})\d+$/gm, '$1')).toBe(seen.replace(/(\.\d{6})\d+$/gm, '$1'));
    // What a task removes stays at home.
    sh('rm -r small ref/gzip ref/move ref/remove', away);
    expect(describeTree(away)).toEqual(describeTree(home));
  }
}
