// Holds the protocol's schema to its committed baseline, or moves the baseline up. Needs no git and no network.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const fromRoot = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));
const BUF = fromRoot('node_modules/.bin/buf');
const BASELINE = 'baseline.binpb';
const [action, dir = fromRoot('packages/protocol')] = process.argv.slice(2);

function fail(message: string, code = 1): never {
  console.error(message);
  process.exit(code);
}

function buf(...words: string[]): boolean {
  const { status, error } = spawnSync(BUF, words, { cwd: dir, stdio: 'inherit' });
  if (error) fail(`buf did not start (${error.message}). Install it with: npm run setup`);
  return status === 0;
}

if (action !== 'check' && action !== 'advance') fail('Usage: schema-baseline.ts check|advance [DIR]', 2);
if (!buf('breaking', '--against', BASELINE)) {
  fail(
    'The schema must go on serving the gateways that were built from its baseline. Add a field, or a new version of the protocol, in place of this change.',
  );
}
// Without source info, an edited comment changes nothing in the baseline.
if (action === 'advance' && !buf('build', '--exclude-source-info', '--output', BASELINE)) process.exit(1);
