import { expect, test } from 'vitest';
import { planDelivery } from './plan.ts';

test('the directory in which a job wrote last is filled last', () => {
  const times = { '/w/.tmp/finished': 3, '/w/aligned/liver.bam': 1, '/w/aligned/liver.bam.bai': 2 };
  const changes = Object.entries(times).map(([path, mtimeUs]) => ({ kind: 'file', path, mtimeUs }));
  const plan = planDelivery({ changes, preconditions: [] } as never, () => true);
  expect(plan).toMatchObject({ targets: [{ path: '/w/aligned' }, { path: '/w/.tmp' }] });
});
