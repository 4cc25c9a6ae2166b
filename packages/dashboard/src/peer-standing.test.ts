import { expect, test } from 'vitest';
import { isLending, standingOf } from './peer-standing.ts';

const unlinked = { connected: false, standby: true, takesGuests: true, draining: false, avoided: null };

test.each([
  [{}, 'good', 'on standby', true],
  [{ draining: true }, 'warn', 'draining', false],
  [{ takesGuests: false }, 'good', 'takes no guests', false],
  [{ standby: false }, 'idle', 'away', false],
])('a peer with no link and %o is shown as %s, "%s"', (changes, tone, label, lends) => {
  const peer = { ...unlinked, ...changes };
  expect([standingOf(peer), isLending(peer)]).toEqual([{ tone, label }, lends]);
});
