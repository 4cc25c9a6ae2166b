import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { intertie, scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

const TAGS = `
[tags."tool/1.9"]
setup = "export TOOL=1.9"
[tags."tool/1.19.2"]
setup = "export TOOL=1.19.2"
[tags."tool/2.0"]
setup = "export TOOL=2.0"
partners = ["c", "fysics"]
`;
const net = new Federation();
beforeAll(() => net.up([1, 1, 1], { edit: (text, name) => (name === 'b' ? text + TAGS : text) }));
afterAll(() => net.down());

const versionFor = (tag) => net.ok(['run', '--needs', tag, '--', 'printenv', 'TOOL']);
const tagsSeenBy = async (site) => (await site.client.peers()).find(({ name }) => name === 'b').tags;

test('a job gets the newest version that it may use, and a refusal lists those', async () => {
  expect([await versionFor('tool'), await versionFor('tool/1.9')]).toEqual(['1.19.2\n', '1.9\n']);
  const { stderr } = await net.run(['submit', '--needs', 'tool/2', '--', 'true']);
  expect(stderr).toMatch(/b lacks the tag tool\/2, but has tool\/1.9, tool\/1.19.2[.;]/);
  expect(await tagsSeenBy(net.a)).toEqual(['gate', 'tool/1.9', 'tool/1.19.2']);
  expect(await tagsSeenBy(net.c)).toContain('tool/2.0');
});

test('`module load` accepts the version that the site chose, and --check names the tag to ask for', async () => {
  const dir = scratch({
    'job.sh': '#!/bin/bash\n#SBATCH -c 1\nmodule load tool/1.19\necho $TOOL > version\n',
  });
  expect((await net.run(['submit', '--check', 'job.sh'], dir)).stdout).toContain('--needs tool/1.19');
  await net.ok(['run', '--needs', 'tool', 'job.sh'], dir);
  expect(readFileSync(join(dir, 'version'), 'utf8')).toBe('1.19.2\n');
});

test('doctor names a misspelt partner, and a reload gives the tag to the right one', async () => {
  const atB = (command) => intertie([command, '--dir', net.b.dir]);
  expect((await atB('doctor')).stdout).toContain('not members: fysics');
  const path = join(net.b.dir, 'intertie.toml');
  writeFileSync(path, readFileSync(path, 'utf8').replace('["c", "fysics"]', '["a"]'));
  expect((await atB('reload')).stdout).toContain('tags.tool/2.0');
  await expect.poll(() => tagsSeenBy(net.c)).not.toContain('tool/2.0');
  await expect.poll(() => tagsSeenBy(net.a)).toContain('tool/2.0');
  expect(await versionFor('tool')).toBe('2.0\n');
});
