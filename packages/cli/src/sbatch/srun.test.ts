import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { srunScript } from './srun.ts';

const LAUNCHER = `sh -c 'for at in $(seq $0); do PMI_RANK=$at "$@"; done'`;

test.each([
  ['its own copies', false, '', 2],
  ["a tag's launcher", false, LAUNCHER, 2],
  ['ranks', true, '', 1],
])("with %s, srun passes on the user's variables as they were", (_, hasRanks, INTERTIE_LAUNCHER, copies) => {
  const names = 'count value option per_node rank with_rank pid pids worst code'.split(' ');
  const env = { ...Object.fromEntries(names.map((name) => [name, name])), INTERTIE_LAUNCHER };
  const command = ['sh', '-c', `echo $${names.join(' $')}`];
  const words = ['-c', srunScript(hasRanks), 'srun', '-n', '2', '--mpi=none', ...command];
  expect(execFileSync('/bin/sh', words, { env, encoding: 'utf8' })).toBe(
    `${names.join(' ')}\n`.repeat(copies),
  );
});
