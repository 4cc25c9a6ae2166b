import { expect, test } from 'vitest';
import { World } from '../../../sim-harness/src/testing/world.ts';

const secret = '5e'.repeat(32);

function invited() {
  const world = new World({ a: {} });
  world.a.request(({ invitations }) => invitations.issue(secret, 60_000));
  const redeem = (site, request) =>
    world.a.request(({ invitations }) =>
      invitations.redeem(site, { secret, name: 'new', addresses: [], ...request }),
    );
  return { world, redeem };
}

test('a secret admits one site, also across a restart, and is not stored', () => {
  const { world, redeem } = invited();
  expect(JSON.stringify([...world.a.tables.get('invitation')])).not.toContain(secret);
  expect(redeem('x')).toEqual({ kind: 'welcome', name: 'a' });
  world.restart(world.a);
  expect([redeem('y').kind, redeem('x').kind]).toEqual(['refused', 'welcome']);
  expect(world.a.gateway.members.all()).toMatchObject([{ site: 'x' }]);
});

test('a wrong or expired secret admits nobody', () => {
  const { world, redeem } = invited();
  expect(redeem('x', { secret: '00'.repeat(32) }).kind).toBe('refused');
  world.run(60_000);
  expect(redeem('x').reason).toMatch('expired');
  expect(world.a.gateway.members.all()).toEqual([]);
});

test("a newcomer cannot take another site's name", () => {
  const { world, redeem } = invited();
  redeem('x', { name: 'a' });
  expect(world.a.gateway.members.nameOf('x')).toBe('a-2');
});

test.each([
  ['site', ['refused', 'refused', 'welcome']],
  ['workers', ['welcome', 'welcome', 'refused']],
  ['either', ['welcome', 'refused', 'refused']],
])('an invitation for %s answers two workers and then a site with %j', (invitee, answers) => {
  const { world, redeem } = invited();
  world.a.request(({ invitations }) => invitations.issue(secret, 60_000, invitee));
  expect(
    [redeem('x', { worker: true }), redeem('y', { worker: true }), redeem('x')].map(({ kind }) => kind),
  ).toEqual(answers);
});
