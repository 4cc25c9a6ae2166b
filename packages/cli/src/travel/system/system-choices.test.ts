import { expect, test } from 'vitest';
import { isSystemOutdated, systemChoices } from './system-choices.ts';

const tree = { manifest: { hash: 'a'.repeat(64), bytes: 1 }, bytes: 1 };
const policy = {
  enabled: true,
  systems: [
    { partition: 'main', system: 'debian', cpuModel: 'zen' },
    { partition: 'big', system: 'debian', cpuModel: 'skylake' },
    { partition: 'gpu', system: 'rocky' },
  ],
  image: { system: 'debian', tree },
};
const image = [{ path: '/', tree, label: 'debian' }];

test("the host's own system comes before the image", () => {
  expect(systemChoices(policy, 'main,big', false)).toEqual([
    { system: 'debian', mounts: [] },
    { mounts: image },
  ]);
});

test('a job that compiles needs the CPU of its partition, with the image too', () => {
  expect(systemChoices(policy, 'big', true)).toEqual([
    { system: 'debian', cpuModel: 'skylake', mounts: [] },
    { cpuModel: 'skylake', mounts: image },
  ]);
});

test('an image of another system is not used', () => {
  expect(systemChoices(policy, 'gpu', false)).toEqual([{ system: 'rocky', mounts: [] }]);
});

test('what is not known keeps the job at home', () => {
  expect(systemChoices(policy, 'new', false)).toEqual({ kind: 'system-unknown', subject: 'new' });
  expect(systemChoices(policy, 'gpu', true)).toEqual({ kind: 'cpu-unknown', subject: 'gpu' });
  expect(systemChoices({ ...policy, enabled: false }, 'main', false)).toEqual({ kind: 'turned-off' });
});

test.each([
  ['main', { system: 'debian' }, false],
  ['main', { mounts: image, cpuModel: 'zen' }, false],
  ['new', { system: 'debian' }, false],
  ['gpu', { system: 'debian' }, true],
  ['gpu', { mounts: image }, true],
  ['big', { system: 'debian', cpuModel: 'zen' }, true],
  ['main', { mounts: [{ path: '/', tree: { ...tree, bytes: 2 } }] }, true],
])(
  'a copy that has ended is outdated only if home is known to differ (%#)',
  (partition, request, isOutdated) => {
    expect(isSystemOutdated(policy, partition, request)).toBe(isOutdated);
  },
);
