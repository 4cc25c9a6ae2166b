import { afterAll, beforeAll, expect, test } from 'vitest';
import { Federation } from './support/federation.ts';

const net = new Federation();
beforeAll(() =>
  net.up([1, 1, 1], { edit: (text) => text.replace('[forwarding]\n', '[forwarding]\nexcept = ["c"]\n') }),
);
afterAll(() => net.down());

test('the doctor sends a test job only to the partners that the forwarding rules allow', async () => {
  await net.idle();
  await net.a.client.drain({ all: true });
  const stdout = await net.ok(['doctor']);
  expect(stdout).toMatch(/ok +partner b: .*ran a test job/);
  expect(stdout).toMatch(/ok +partner c: .*forwarding rules/);
});
