import { expect, test } from 'vitest';
import { LEASE_MS, rulesWith } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';

const suspend = (site, options) => site.request(({ suspensions }) => suspensions.suspendAll(options));
const confirmAll = (site) => site.request(({ suspensions }) => suspensions.confirm(suspensions.list()));
const suspendedPartners = (site) => site.gateway.suspensions.list().partners.map(({ name }) => name);

test('no work flows to or from a suspended partner, which is told so, until it is confirmed', () => {
  const world = new World({ a: {}, b: {}, c: {} });
  const { a, b } = world;
  suspend(a, { except: 'c' });
  world.run(1_000);
  const [ours, theirs] = [a.submit({ sites: ['b'] }), b.submit({ sites: ['a'] })];
  world.run(600_000);
  expect(world.said()).toEqual([]);
  expect(b.peer('a').itsTerms).toMatchObject({ draining: true, suspended: true });
  expect(a.finish(a.submit({ sites: ['c'] })).closed.succeeded).toBe(1);

  confirmAll(a);
  expect([a.finish(ours).sites, b.finish(theirs).sites]).toEqual([{ b: 1 }, { a: 1 }]);
  expect(b.peer('a').itsTerms.suspended).toBeUndefined();
});

test('a task at a suspended partner keeps its lease, and its result counts only once that is confirmed', () => {
  const world = new World({ a: {}, b: {} });
  const { a, b } = world;
  const job = a.submit({ sites: ['b'], command: 'sleep 20', atMostOnce: true });
  world.run(5_000);
  suspend(a);
  world.run(60 * LEASE_MS);
  expect([b.runs, a.history(job), a.gateway.jobQueries.isOpen(job)]).toEqual([[1], [], true]);
  confirmAll(a);
  a.finish(job);
  expect(a.history(job)).toEqual(['b completed']);
});

test('a suspended partner that has not heard of it has its offers declined', () => {
  const world = new World({ a: {}, b: {} });
  world.tamper = (message) => message.kind !== 'terms';
  suspend(world.a);
  world.run(1_000);
  world.b.submit({ sites: ['a'] });
  world.run(60_000);
  expect(new Set(world.said())).toEqual(new Set(['b>a offer+commit 1', 'a>b declined 1 no-guests']));
  expect(world.a.runs).toEqual([]);
});

test("a new token ends a suspension, unless it would bring back an admin's role unasked", () => {
  const { a } = new World({ a: {} });
  const issue = (name, token, role) => a.request(({ users }) => users.issue(new Map([[name, token]]), role));
  for (const [name, role] of Object.entries({ ada: 'user', bob: 'admin', eve: 'admin' }))
    issue(name, name, role);
  suspend(a);
  const { users } = a.gateway;
  expect([users.holderOf('ada'), users.isSuspendedToken('ada'), users.isSuspendedToken('x')]).toEqual([
    undefined,
    true,
    false,
  ]);

  a.request(() => users.setRole('ada', 'user'));
  expect(users.holderOf('ada')).toBeUndefined();
  issue('ada', 'new ada');
  issue('bob', 'new bob', 'admin');
  issue('eve', 'new eve');
  const holders = () => ['ada', 'new ada', 'new bob', 'eve', 'new eve'].map((token) => users.holderOf(token));
  expect(holders()).toEqual([undefined, 'ada', 'bob', undefined, undefined]);
  confirmAll(a);
  expect(holders()).toEqual([undefined, 'ada', 'bob', undefined, 'eve']);
});

test('invitations are void, and a new one ends no suspension', () => {
  const { a } = new World({ a: {}, b: {} });
  const redeem = (secret) =>
    a.request(({ invitations }) => invitations.redeem('b', { secret, name: 'b', addresses: [] }));
  a.request(({ invitations }) => invitations.issue('old', 1e9));
  suspend(a);
  a.request(({ invitations }) => invitations.issue('new', 1e9));
  expect([redeem('old').kind, redeem('new').kind, suspendedPartners(a)]).toEqual([
    'refused',
    'welcome',
    ['b'],
  ]);
});

test('a suspended partner is introduced to nobody, and introduces nobody', () => {
  const rules = rulesWith({ admitsIntroduced: true, introduces: true });
  const world = new World({ a: { rules }, b: { rules }, c: { rules }, d: { rules } }, 1, [['a', 'b']]);
  const { a, b, c } = world;
  suspend(a);
  meet(world, a, c);
  meet(world, b, world.d);
  expect([a, c].map(({ gateway }) => gateway.members.all().map(({ name }) => name))).toEqual([
    ['b', 'c'],
    ['a'],
  ]);
});

test('a site that may have been removed does not come back by an introduction', () => {
  const rules = rulesWith({ admitsIntroduced: true, introduces: true });
  const world = new World({ a: { rules }, b: { rules }, c: {}, d: {} }, 1, [['a', 'b']]);
  const { a, b, c, d } = world;
  suspend(a);
  meet(world, b, c);
  confirmAll(a);
  world.run(120_000);
  expect(suspendedPartners(a)).toEqual(['c']);

  meet(world, b, d);
  expect([a.peer('d')?.name, suspendedPartners(a)]).toEqual(['d', ['c']]);
});

function meet(world, one, other) {
  one.request(({ members }) => members.admit(other.name, other.name, []));
  other.request(({ members }) => members.admit(one.name, one.name, []));
  world.heal(one, other);
  world.run(1_000);
}
