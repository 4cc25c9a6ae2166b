import { expect, test } from 'vitest';
import { cpusOpenToUs, statusOf } from './peer-status.ts';

const unlinked = {
  ...{ connected: false, standby: true, takesGuests: true, draining: false, avoided: null },
  ...{ idleCpus: 4, ourTasks: 1, itsTerms: null },
};

test.each([
  [{}, 'good', 'on standby', 4],
  [{ itsTerms: { maxCpus: 3 } }, 'good', 'on standby', 2],
  [{ draining: true }, 'warn', 'draining', 0],
  [{ avoided: { kind: 'failing' } }, 'bad', 'avoided', 0],
  [{ takesGuests: false }, 'good', 'takes no guests', 0],
  [{ suspended: true, standby: false }, 'warn', 'suspended', 0],
  [{ suspendsUs: true }, 'warn', 'suspending us', 0],
  [{ standby: false }, 'idle', 'away', 0],
])('a peer with no link and %o is shown as %s, "%s", with %i CPUs for us', (changes, tone, label, cpus) => {
  const peer = { ...unlinked, ...changes };
  expect([statusOf(peer), cpusOpenToUs(peer)]).toEqual([{ tone, label }, cpus]);
});
