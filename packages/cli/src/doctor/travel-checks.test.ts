import { expect, test } from 'vitest';
import { travelFindings } from './travel-checks.ts';

const policy = {
  exported: ['/etc/lmod', '/usr'],
  systems: [{ partition: 'main', system: 'debian', cpuModel: 'zen' }],
};
const NO_IMAGE = { image: null, problem: null };
const peer = (name, system, cpuModel = 'zen') => ({
  name,
  takesCopies: true,
  nodeClasses: [{ system, cpuModel }],
});
const lines = (...given) =>
  travelFindings(...given).map(({ verdict, check, text }) => `${verdict} ${check}: ${text}`);

test('it says which partners can take copies', () => {
  const peers = [
    peer('b', 'debian'),
    peer('c', 'debian', 'skylake'),
    peer('d', 'rocky'),
    { ...peer('e'), takesCopies: false },
  ];
  expect(lines(policy, NO_IMAGE, peers)).toEqual([
    'ok travel: The compute nodes run debian in main.',
    'ok copies at b: It runs the same system.',
    'ok copies at c: It runs the same system. Its CPUs differ, so jobs that compile do not go there.',
    'warning copies at d: It runs rocky, and no usable image is published, so it gets none.',
    'ok copies at e: It takes none.',
  ]);
});

test.each([
  [{ image: { system: 'debian' }, problem: null }, 'ok copies at d: They bring the image.'],
  [
    { image: { system: 'older' }, problem: null },
    'warning system image: No copy uses it. The compute nodes have changed to debian.',
  ],
  [
    { image: { system: 'debian' }, problem: 'It is gone.' },
    'warning system image: No copy uses it. It is gone.',
  ],
])('it says whether the image is used: %j', (status, line) => {
  expect(lines(policy, status, [peer('d', 'rocky')])).toContain(line);
});

test('it warns of nodes that have not answered, and of an export that is not there', () => {
  expect(lines({ exported: ['/no/such/tree'], systems: [] }, NO_IMAGE, [peer('b', 'debian')])).toEqual([
    expect.stringMatching(/^warning travel: No compute node has said/),
    'warning exported software: This machine lacks /no/such/tree.',
  ]);
});
