import { LIMITS } from '@intertie/protocol';
import { describe, expect, test } from 'vitest';
import { LEASE_MS, rulesWith } from '../../../sim-harness/src/testing/site.ts';
import { World } from '../../../sim-harness/src/testing/world.ts';

const introducing = (rules) => ({ rules: rulesWith({ introduces: true, ...rules }) });
const names = (list) => list.map(({ name }) => name).sort();
const membersOf = (site) => names(site.gateway.members.all());
const pendingAt = (site) => names(site.gateway.peerQueries.candidates());

/** b and c have each joined a. */
function star(rulesAtB) {
  const links = [
    ['a', 'b'],
    ['a', 'c'],
  ];
  return new World({ a: introducing(), b: introducing(rulesAtB), c: introducing() }, 1, links);
}

function introduce(world, from, to, ...members) {
  world.send(from, to, {
    kind: 'introductions',
    members: members.map((each) => ({ addresses: [], ...each })),
  });
  world.run(100);
}

describe('introductions', () => {
  test('an introduced site waits for approval, across a restart, and gets no work until then', () => {
    const world = star();
    world.restart(world.b);
    expect([membersOf(world.b), pendingAt(world.b)]).toEqual([['a'], ['c']]);
    expect(() => world.b.submit({ sites: ['c'] })).toThrow('No known site');
  });

  test('once two sites have approved each other, the one that introduced them can vanish', () => {
    const world = star();
    world.b.administer('approve', 'c');
    world.c.administer('approve', 'b');
    world.heal(world.b, world.c);
    world.crash(world.a);
    world.run(500);
    expect(world.b.finish(world.b.submit({ sites: ['c'] })).sites).toEqual({ c: 1 });
    expect(pendingAt(world.b)).toEqual([]);
  });

  test('a site that admits introduced ones passes them on, so they reach the far end of a chain', () => {
    const open = introducing({ admitsIntroduced: true });
    const world = new World({ a: open, b: open, c: open }, 1, [
      ['a', 'b'],
      ['b', 'c'],
    ]);
    world.c.request(({ members }) => members.admit('d', 'd', ['there']));
    world.run(200);
    expect(world.a.gateway.members.get('d')).toEqual({ site: 'd', name: 'd', addresses: ['there'] });
  });

  test('those that wait are admitted when the rules come to allow it', () => {
    const world = star();
    world.b.administer('applyRules', rulesWith({ admitsIntroduced: true }));
    expect([membersOf(world.b), pendingAt(world.b)]).toEqual([['a', 'c'], []]);
  });

  test('a site that keeps its members to itself introduces none, until its rules change', () => {
    const world = new World({ a: {}, b: {}, c: {} }, 1, [
      ['a', 'b'],
      ['a', 'c'],
    ]);
    expect(pendingAt(world.b)).toEqual([]);
    world.a.administer('applyRules', rulesWith({ introduces: true }));
    world.run(100);
    expect(pendingAt(world.b)).toEqual(['c']);
  });

  test('one member cannot fill the list of those that wait', () => {
    const world = star();
    for (let batch = 0; batch < 25; batch++) {
      const sites = Array.from({ length: 200 }, (_, at) => ({ site: `x${batch}y${at}`, name: 'x' }));
      introduce(world, 'a', 'b', ...sites);
    }
    expect(pendingAt(world.b)).toHaveLength(LIMITS.members);
  });

  test("an address that another site reports for a member adds to the member's own, and never replaces it", () => {
    const world = new World({ a: {}, b: {}, c: {} });
    world.send('c', 'b', { kind: 'hello', addresses: ['own'] });
    introduce(world, 'a', 'b', { site: 'c', name: 'other', addresses: ['hint'] });
    expect([world.b.gateway.peerQueries.addressesOf('c'), membersOf(world.b)]).toEqual([
      ['own', 'hint'],
      ['a', 'c'],
    ]);
  });
});

describe('a name cannot be taken over', () => {
  test.each(['a', 'A', 'b'])('by a newcomer that calls itself %s', (name) => {
    const world = star({ admitsIntroduced: true });
    introduce(world, 'a', 'b', { site: 'x', name });
    expect(world.b.gateway.members.nameOf('x')).toBe(`${name}-2`);
  });

  test('once its holder has been removed, until the administrator frees it', () => {
    const world = star({ admitsIntroduced: true });
    world.b.administer('remove', 'c');
    world.restart(world.b);
    introduce(world, 'a', 'b', { site: 'x', name: 'c' });
    expect(world.b.administer('rename', 'c-2', 'c').reason).toMatch('belongs to a removed site');
    world.b.administer('rename', 'c', 'old');
    world.b.administer('rename', 'c-2', 'c');
    expect(world.b.gateway.members.siteNamed('c')).toBe('x');
  });

  test('before its site has joined, if the rules give it rights', () => {
    const world = star({ admitsIntroduced: true, forwarding: { to: { only: ['Hospital'] } } });
    introduce(world, 'a', 'b', { site: 'x', name: 'hospital' });
    expect(pendingAt(world.b)).toEqual(['hospital']);
  });

  test('by waiting under the same name as another', () => {
    const world = star();
    introduce(world, 'a', 'b', { site: 'x', name: 'c' });
    expect(world.b.administer('approve', 'c').reason).toMatch('Give the peer id');
    expect(world.b.administer('approve', 'x', 'third').member).toMatchObject({ site: 'x', name: 'third' });
  });
});

describe('removing a peer', () => {
  test('ends its guests, and it runs them itself well within a lease', () => {
    const world = new World({ a: {}, b: {} });
    const job = world.a.submit({ tasks: 2, command: 'sleep 100' });
    world.run(1_000);
    world.b.administer('remove', 'a');
    world.run(LEASE_MS / 10);
    expect([world.b.tasks.size, world.b.count('guest')]).toEqual([0, 0]);
    expect(world.a.history(job, 2)).toEqual(['b evicted']);
    expect(world.a.finish(job).sites).toEqual({ a: 2 });
  });

  test('ends its guests also if the gateway dies before they have stopped', () => {
    const world = new World({ a: {}, b: {} });
    world.a.submit({ sites: ['b'], command: 'sleep 100' });
    world.run(1_000);
    world.b.driver.request(
      ({ partners }) => partners.remove('a'),
      () => {},
    );
    world.runUntil(() => world.b.count('formerMember') === 1);
    expect([...world.b.tasks.values()][0].outcome).toBeUndefined();
    world.restart(world.b);
    world.run(1_000);
    expect([world.b.tasks.size, world.b.count('guest')]).toEqual([0, 0]);
  });

  test('takes our tasks back from it, and names the jobs that can run nowhere else', () => {
    const world = new World({ a: {}, b: { cpus: 3 } });
    const [free, bound] = [{ tasks: 2 }, { sites: ['b'] }].map((job) =>
      world.a.submit({ ...job, command: 'sleep 50' }),
    );
    const once = world.a.submit({ atMostOnce: true, command: 'sleep 50' });
    world.run(1_000);
    expect(world.a.administer('remove', 'b').stranded).toEqual([bound]);
    expect(world.a.finish(once).closed.lost).toBe(1);
    expect([world.a.finish(free).sites, world.b.tasks.size]).toEqual([{ a: 2 }, 0]);
  });

  test('keeps it out, whoever introduces it and whatever invitation it had used, until it is approved', () => {
    const world = star({ admitsIntroduced: true });
    const secret = '5e'.repeat(32);
    const redeem = () =>
      world.b.request(({ invitations }) => invitations.redeem('c', { secret, name: 'c', addresses: [] }));
    world.b.request(({ invitations }) => invitations.issue(secret, 60_000));
    expect(redeem().kind).toBe('welcome');
    world.b.administer('remove', 'c');
    introduce(world, 'a', 'b', { site: 'c', name: 'again' });
    expect([redeem().kind, membersOf(world.b), pendingAt(world.b)]).toEqual(['refused', ['a'], []]);
    world.b.administer('approve', 'c');
    expect(membersOf(world.b)).toEqual(['a', 'c']);
  });

  test('forgets whom it introduced, and what it said', () => {
    const world = star();
    expect(world.b.count('hearsay')).toBe(1);
    world.b.administer('remove', 'a');
    expect([pendingAt(world.b), world.b.count('hearsay'), world.b.count('profile')]).toEqual([[], 0, 0]);
  });
});

describe('an invitation', () => {
  const secret = '5e'.repeat(32);
  const invite = (site, name) =>
    site.request(({ invitations }) => invitations.issue(secret, 60_000, 'site', name));
  const redeem = (site, id, name) =>
    site.request(({ invitations }) => invitations.redeem(id, { secret, name, addresses: [] }));

  test('that is older than a removal does not undo it, and a revoked one admits nobody', () => {
    const { b } = star();
    invite(b);
    b.administer('remove', 'a');
    expect(redeem(b, 'a', 'a').reason).toMatch('has removed this site');
    expect(b.request(({ invitations }) => invitations.revokeAll())).toBe(1);
    expect(redeem(b, 'x', 'x').reason).toMatch('revoked');
    invite(b);
    expect(redeem(b, 'a', 'a').kind).toBe('welcome');
  });

  test('gives a name that the rules mention only if it was made or used for that name', () => {
    const { b } = star({ forwarding: { to: { only: ['hospital', 'clinic'] } } });
    invite(b);
    expect(redeem(b, 'x', 'Hospital').reason).toMatch('must be made with --name');
    invite(b, 'a');
    expect(redeem(b, 'x', 'x').reason).toMatch('which another site has');
    invite(b, 'hospital');
    redeem(b, 'x', 'anything');
    const inviter = { site: 'y', name: 'clinic', addresses: [] };
    expect(b.administer('admitInviter', inviter).reason).toMatch('Join again with --name');
    b.administer('admitInviter', inviter, 'clinic');
    expect(membersOf(b)).toEqual(['a', 'clinic', 'hospital']);
  });
});

test('a rename cannot lift a rule', () => {
  const { b } = star({ forwarding: { to: { except: ['a'] } } });
  expect(b.administer('rename', 'a', 'free').reason).toMatch('would no longer bind it');
});

test('a site that two members introduced still waits when one of them is removed', () => {
  const world = new World({ a: {}, b: {}, c: {} });
  for (const from of ['a', 'c']) introduce(world, from, 'b', { site: 'x', name: `by-${from}` });
  world.b.administer('remove', 'a');
  expect(pendingAt(world.b)).toEqual(['by-c']);
});
