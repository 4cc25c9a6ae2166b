import { expect, test } from 'vitest';
import { PathRules } from './path-rules.ts';

const rules = new PathRules({
  homeDir: '/gpfs/home/ada',
  allowed: [
    { path: '/gpfs/home/ada/study', except: ['*.vcf', 'raw/2024', './top', 'consent/'] },
    { path: '/gpfs/home/ada/.bashrc', except: [] },
    { path: '/scratch/ada', sites: ['a', 'b'], except: [] },
    { path: '/scratch/ada/narrow', sites: ['b', 'c'], except: [] },
    { path: '/tmp/ada', except: [] },
  ],
  exported: ['/opt/apps', '/gpfs'],
  neverLeave: ['/opt/apps/matlab*', '*.lic'],
  shared: ['/scratch'],
  nodeLocal: ['/scratch/local', '/tmp', '/usr/scratch'],
  ownDirs: ['/scratch/ada/cache/intertie'],
  dotFileTargets: ['/scratch/ada/cache'],
  optionTags: {},
  variables: {},
});
const real = (path) => path.replace('~', '/gpfs/home/ada');

test.each([
  ['~/study/a/b', undefined, undefined],
  ['~/study2/a', 'not-allowed', 'writes-not-allowed'],
  ['~/.bashrc', undefined, 'writes-dot-file'],
  ['~/study/x/y.vcf', 'excluded', 'excluded'],
  ['~/study/x/consent/y', 'excluded', 'excluded'],
  ['~/study/raw/2024/y', 'excluded', 'excluded'],
  ['~/study/x/raw/2024', undefined, undefined],
  ['~/study/top', 'excluded', 'excluded'],
  ['~/study/x/top', undefined, undefined],
  ['~/study/.git/hooks/pre-commit', undefined, 'writes-version-control'],
  ['~/study/v/site-packages/x.py', undefined, 'writes-software'],
  ['~/study/key.lic', 'never-leaves', 'never-leaves'],
  ['~/study/.intertie-delivery-1/x', 'own-files', 'own-files'],
  ['~/study/.intertie-replaced/x', undefined, undefined],
  ['/scratch/ada/cache/intertie/x', 'own-files', 'writes-dot-file'],
  ['/opt/apps/bwa', undefined, 'writes-software'],
  ['/opt/apps/matlab2024/bin', 'never-leaves', 'writes-software'],
  ['/etc/shadow', 'not-allowed', 'writes-not-allowed'],
])('%s is kept back as %s, and is not written as %s', (path, notSent, notWritten) => {
  expect([rules.whyNotSent(real(path))?.kind, rules.whyNotWritten(real(path), ['b'])?.kind]).toEqual([
    notSent,
    notWritten,
  ]);
});

test('every allowed directory around a path limits its sites, for reading and for writing', () => {
  const path = '/scratch/ada/narrow/x';
  expect(rules.sitesOf(path)).toEqual(['b']);
  expect(rules.whyNotSent(path, ['a', 'c']).kind).toBe('no-common-site');
  expect([['b'], ['a', 'b'], undefined].map((sites) => rules.whyNotWritten(path, sites)?.kind)).toEqual([
    undefined,
    'writes-not-allowed',
    'writes-not-allowed',
  ]);
});

test('the innermost known place says whether a login node can check a path', () => {
  const checkable = ['~/.local/bin', '/scratch/bob', '/usr/lib', '/opt/apps/x', '/tmp/ada/x'];
  const others = ['/scratch/local/x', '/usr/scratch/x', '/dev/nvidia0', '/data', '/tmp/x'];
  expect([...checkable, ...others].filter((path) => rules.isCheckable(real(path)))).toEqual(checkable);
});
