import { describe, expect, test } from 'vitest';
import { emptyRecords } from '../gateway/tables.ts';
import { seededRandom } from '../util/random.ts';
import { Reputation } from './reputation.ts';

const [MINUTE, DAY] = [60_000, 86_400_000];

function gateway() {
  const context = {
    nowMs: 0,
    now: { wallMs: 0 },
    put: () => {},
    random: seededRandom(1),
    settings: { self: 'a', leaseMs: 10 * MINUTE },
  };
  const reputation = new Reputation(context, emptyRecords());
  let sequence = 0;
  return {
    context,
    reputation,
    see(site, outcomes, aspect = 'finishes') {
      for (const outcome of outcomes) reputation.record(site, aspect, outcome === '+');
      return reputation.standing(site);
    },
    receive(reporter, ...ratings) {
      const whole = ratings.map((rating) => ({ successes: 0, failures: 0, right: 0, wrong: 0, ...rating }));
      reputation.receive(reporter, { version: { epoch: 1, sequence: sequence++ }, ratings: whole });
    },
  };
}

describe('our own evidence', () => {
  test('what a partner may hold starts small, outlasts a quiet month, and is halved by a failure', () => {
    const { context, see } = gateway();
    expect(see('b', '')).toMatchObject({ allowance: 16, proven: false });
    see('b', '+'.repeat(100));
    context.nowMs = 30 * DAY;
    expect([see('b', '').allowance, see('b', '-').allowance]).toEqual([16 + 4 * 100, 16 + 4 * 50 - 8]);
  });

  test('a long good record hides no breakdown, and a long bad one no repair', () => {
    const { see } = gateway();
    const avoided = ['+'.repeat(1_000), '-', '-', '-'.repeat(50), '+', '+'].map(
      (run) => see('b', run).avoided,
    );
    expect(avoided).toEqual([undefined, undefined, 'fails', 'fails', 'fails', undefined]);
  });

  test('a site that fails now and then keeps its true rate, and is not avoided', () => {
    const { finishes, avoided } = gateway().see('b', '+++++++++-'.repeat(30));
    expect([finishes.chance, avoided]).toEqual([expect.closeTo(0.9, 1.5), undefined]);
  });

  test('a run of refusals does not erase a good record of punctuality', () => {
    expect(gateway().see('b', `${'+'.repeat(95)}-----`, 'punctual').punctual.chance).toBeGreaterThan(0.95);
  });

  test('it fades with time', () => {
    const { context, see } = gateway();
    see('b', '---');
    context.nowMs = 14 * DAY;
    expect(see('b', '')).toMatchObject({ avoided: undefined, finishes: { firstHand: { failures: 0.75 } } });
  });

  test('one wrong result ends the trust that lets a result go unchecked, and more have the site avoided', () => {
    const { see } = gateway();
    expect(see('b', '+'.repeat(200), 'right').right.chance).toBeGreaterThan(0.99);
    expect(see('b', '-', 'right').right.chance).toBeLessThan(0.96);
    expect(see('b', '++-'.repeat(6), 'right').avoided).toBe('wrong-results');
  });

  test('suspicions from two jobs pause a site without moving its rating, until they are dropped', () => {
    const { reputation, see } = gateway();
    const before = see('b', '+++').finishes;
    for (const job of [1, 2]) reputation.suspect('b', { job, index: 0 });
    expect(see('b', '')).toMatchObject({ avoided: 'suspected', finishes: before });
    reputation.dropSuspicion('b', { job: 1, index: 0 });
    expect(see('b', '').avoided).toBeUndefined();
  });
});

describe('gossiped ratings', () => {
  test('warns us off a site that we have never used, and gives way to our own evidence', () => {
    const { see, receive } = gateway();
    for (const reporter of 'cdefg') receive(reporter, { site: 'b', failures: 1e9 });
    expect(see('b', '')).toMatchObject({ avoided: 'reported', finishes: { hearsay: { failures: 20 } } });
    expect(see('b', '++++').avoided).toBeUndefined();
  });

  test('counts once for each reporter, and not at all about itself', () => {
    const { see, receive } = gateway();
    receive('b', { site: 'b', failures: 5 }, { site: 'c', failures: 1 }, { site: 'c', failures: 1 });
    expect(['b', 'c'].map((site) => see(site, '').finishes.hearsay.failures)).toEqual([0, 1]);
  });

  test('counts for little from one who contradicts what we have seen, of our own site too', () => {
    const { reputation, see, receive } = gateway();
    see('a', '+++++');
    receive('honest', { site: 'a', successes: 9 }, { site: 'x', failures: 9 });
    receive('liar', { site: 'a', failures: 9 }, { site: 'y', failures: 9 });
    expect(['honest', 'liar'].map((site) => reputation.credibilityOf(site))).toEqual([
      1,
      expect.closeTo(0.04),
    ]);
    expect(['x', 'y'].map((site) => see(site, '').avoided)).toEqual(['reported', undefined]);
  });

  test('of wrong results, which we could not check, has a site verified more and never avoided', () => {
    const { see, receive } = gateway();
    for (const reporter of 'cdefg') receive(reporter, { site: 'b', wrong: 99 });
    expect(see('b', '')).toMatchObject({ avoided: undefined, right: { chance: 0.91 } });
  });

  test('a good report neither clears a site that failed us, nor spares a newcomer its checks', () => {
    const { see, receive } = gateway();
    see('b', '--');
    for (const reporter of 'defg') receive(reporter, { site: 'b', successes: 99 }, { site: 'c', right: 99 });
    expect([see('b', '').avoided, see('c', '').right.chance]).toEqual(['fails', 0.95]);
  });
});

describe('an avoided site', () => {
  function probesIn(days, { context, reputation }) {
    let probes = 0;
    for (const endMs = context.nowMs + days * DAY; context.nowMs < endMs; context.nowMs += MINUTE) {
      if (!reputation.isDueProbe('b', 1)) continue;
      probes++;
      reputation.sentTo('b');
      reputation.record('b', 'finishes', false);
    }
    return probes;
  }

  test('is probed ever more rarely, down to a dozen times a day, shared among the sites that avoid it', () => {
    const [alone, among] = [gateway(), gateway()];
    for (const { see } of [alone, among]) see('b', '--');
    for (const reporter of 'cde') among.receive(reporter, { site: 'b', failures: 5 });
    expect(probesIn(0.05, alone)).toBeGreaterThanOrEqual(3);
    expect(probesIn(4, alone) / 4).toBeCloseTo(11, -0.8);
    expect(probesIn(4, among) / 4).toBeLessThan(5);
  });

  test('is probed soon once another site reports a success there', () => {
    const site = gateway();
    site.see('b', '--');
    probesIn(2, site);
    site.reputation.sentTo('b');
    site.context.nowMs += 45 * MINUTE;
    expect(site.reputation.isDueProbe('b', 1)).toBe(false);
    site.receive('c', { site: 'b', successes: 2, succeededAgoMs: MINUTE });
    expect(site.reputation.isDueProbe('b', 1)).toBe(true);
  });
});
