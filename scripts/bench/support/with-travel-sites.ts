import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withCleanup } from '../../support/cleanup.ts';
import { type Layout, TravelSites } from '../../support/travel-sites.ts';

export function withTravelSites<T>(layout: Layout, use: (sites: TravelSites) => Promise<T>): Promise<T> {
  const sites = new TravelSites(mkdtempSync(join(tmpdir(), 'intertie-')), layout);
  return withCleanup(
    async () => use(await sites.up()),
    () => sites.remove(),
  );
}
