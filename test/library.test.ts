import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { endpointOf } from '@intertie/api';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from './support/command.ts';
import { Federation } from './support/federation.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const run = (cwd, program, words, env) =>
  promisify(execFile)(program, words, { cwd, env: { ...process.env, ...env } });

const MISUSE = `import { Client, type JobInfo } from 'intertie';
const client = new Client({ url: '', token: '' });
// @ts-expect-error
const job: JobInfo = await client.submit({ command: 'not a list' });
// @ts-expect-error
job.state === 'no such state';
`;

/** Unpacks what `npm pack` makes, beside the dependencies that it declares. */
async function install(project) {
  // From a copy with no scripts, since `prepare` would rebuild dist/ under the other tests.
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const source = scratch({ 'package.json': JSON.stringify(manifest) });
  cpSync(join(ROOT, 'dist'), join(source, 'dist'), { recursive: true });
  const tarball = (await run(source, 'npm', ['pack', '--silent', '--offline'])).stdout.trim();
  const target = join(project, 'node_modules/intertie');
  mkdirSync(target, { recursive: true });
  await run(target, 'tar', ['xf', join(source, tarball), '--strip-components=1']);
  for (const name of Object.keys(manifest.dependencies)) {
    const link = join(project, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), link);
  }
}

test("the packed client has types, and runs the manual's example", async () => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/users/api.md'), 'utf8'));
  const project = scratch({ 'example.mjs': example, 'misuse.mts': MISUSE });
  const net = new Federation();
  onTestFinished(() => net.down());
  await Promise.all([install(project), net.up([2])]);

  await run(
    project,
    join(ROOT, 'node_modules/.bin/tsc'),
    '--noEmit --strict --module nodenext misuse.mts'.split(' '),
  );
  const { url, token } = endpointOf(net.a.dir);
  const { stdout } = await run(project, process.execPath, ['example.mjs'], {
    INTERTIE_URL: url,
    INTERTIE_TOKEN: token,
  });
  expect(stdout).toMatch(/succeeded 4\/4\n$/);
});

test('the commands that scripts call in loops load no schemas', () => {
  const bundle = readFileSync(new URL('../dist/intertie.js', import.meta.url), 'utf8');
  expect(bundle).toContain('node_modules/commander/');
  expect(bundle).not.toMatch(/node_modules\/(zod|@bufbuild)\//);
});
