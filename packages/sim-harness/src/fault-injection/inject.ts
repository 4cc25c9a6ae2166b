// This folder is bundled separately, and only a testnet's daemons load it. The code wraps Node's
// sockets, clock and file writing, so that the daemon and its libraries need no switch for tests.
import { existsSync, realpathSync, watch } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CONDITIONS_FILE, Conditions } from '../testnet/conditions.ts';
import { LAYOUT_FILE, readLayout, siteName } from '../testnet/layout.ts';
import { skewClock } from './clock.ts';
import { impairLinks } from './links.ts';
import { tamperWithTasks } from './tasks.ts';

/** Applies the testnet's conditions to this process from now on. A site that was moved out of its testnet has none. */
export function injectFaults(siteDir: string): void {
  const realDir = realpathSync(siteDir);
  const [testnetDir, name] = [dirname(realDir), basename(realDir)];
  const ports = existsSync(join(testnetDir, LAYOUT_FILE)) ? readLayout(testnetDir).ports : [];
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
