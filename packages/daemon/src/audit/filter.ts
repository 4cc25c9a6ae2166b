import type { UsageQuery } from '@intertie/api';
import type { Party } from '@intertie/core';

export type PartyFilter = Pick<UsageQuery, 'peer' | 'user' | 'direction'>;

/** Whether an attempt's peer, user and direction match the filter. `homeName` is this site's name. */
export function isParty(party: Party, { peer, user, direction }: PartyFilter, homeName: string): boolean {
  const originName = party.direction === 'given' ? party.siteName : homeName;
  return (
    (direction === undefined || direction === party.direction) &&
    (peer === undefined || peer === party.siteName || peer === party.site) &&
    (user === undefined || user === party.user || user === `${party.user}@${originName}`)
  );
}
