// This directory runs inside a testnet's daemons. It changes what Node's own sockets, clock and files
// do, so the daemon's code is the same as anywhere else, and has no switch for tests.
import { existsSync, realpathSync, watch } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CONDITIONS_FILE, Conditions } from '../testnet/conditions.ts';
import { LAYOUT_FILE, readLayout, siteName } from '../testnet/layout.ts';
import { skewClock } from './clock.ts';
import { impairLinks } from './links.ts';
import { tamperWithTasks } from './tasks.ts';

/** Puts this process under its testnet's conditions, from now on. It does nothing for any other site. */
export function injectFaults(siteDir: string): void {
  if (!existsSync(siteDir)) return;
  const realDir = realpathSync(siteDir);
  const [testnetDir, name] = [dirname(realDir), basename(realDir)];
  if (!existsSync(join(testnetDir, LAYOUT_FILE))) return;
  const { ports } = readLayout(testnetDir);
  const self = ports.findIndex((_, position) => siteName(position) === name);
  if (self < 0) return;

  let conditions = new Conditions();
  const refreshLinks = impairLinks(self, ports, (peer) => conditions.link(name, siteName(peer)));
  tamperWithTasks(() => conditions.site(name));
  const refresh = (): void => {
    conditions = Conditions.read(testnetDir);
    skewClock(conditions.site(name).skewMs);
    refreshLinks();
  };
  watch(testnetDir, { persistent: false }, (_event, file) => file === CONDITIONS_FILE && refresh());
  refresh();
}
