import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import manifest from '../package.json' with { type: 'json' };
import { scratch } from './support/command.ts';

const fromRoot = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const PATH = `${fromRoot('node_modules/.bin')}:${process.env.PATH}`;
const BREAKING_EXIT_CODE = 100;
const LEASE = 'uint64 lease_ms = 3;';

/** A copy of the schema, outside any repository. */
function copy() {
  const root = scratch();
  const dir = join(root, 'packages/protocol');
  for (const name of ['buf.yaml', 'baseline.binpb', 'proto'])
    cpSync(fromRoot(`packages/protocol/${name}`), join(dir, name), { recursive: true });
  return {
    baseline: () => readFileSync(join(dir, 'baseline.binpb')),
    run: (action) =>
      spawnSync('sh', ['-c', manifest.scripts[`schema:${action}`]], {
        cwd: root,
        env: { ...process.env, PATH },
        encoding: 'utf8',
      }),
    edit(from, to) {
      const path = join(dir, 'proto/intertie/v1/handoff.proto');
      expect(readFileSync(path, 'utf8')).toContain(from);
      writeFileSync(path, readFileSync(path, 'utf8').replace(from, to));
    },
  };
}

test('the baseline guards all of the schema: after adding to that, run `npm run schema:advance`', () => {
  const schema = copy();
  const committed = schema.baseline();
  schema.edit(LEASE, `// A comment is no change.\n  ${LEASE}`);
  expect(schema.run('advance').status).toBe(0);
  expect(schema.baseline().equals(committed)).toBe(true);
});

test.each([
  ['a field of another type', LEASE, 'string lease_ms = 3;', 'lease_ms'],
  ['a field with another number', LEASE, 'uint64 lease_ms = 30;', 'was deleted'],
  ['an enum value taken away', 'CAUSE_SIGNAL = 4;', '', 'Cause'],
])('%s is refused, and cannot become the baseline', (_, from, to, complaint) => {
  const schema = copy();
  const committed = schema.baseline();
  schema.edit(from, to);
  for (const action of ['check', 'advance'])
    expect(schema.run(action)).toMatchObject({
      status: BREAKING_EXIT_CODE,
      stdout: expect.stringContaining(complaint),
    });
  expect(schema.baseline().equals(committed)).toBe(true);
});

test('an added field passes, and is guarded once the baseline has advanced', () => {
  const schema = copy();
  schema.edit(LEASE, `${LEASE} bool urgent = 99;`);
  expect([schema.run('check').status, schema.run('advance').status]).toEqual([0, 0]);
  schema.edit(' bool urgent = 99;', '');
  expect(schema.run('check').status).toBe(BREAKING_EXIT_CODE);
});
