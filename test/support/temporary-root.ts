import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TEST_SOFTWARE_DIR } from '../../scripts/support/test-software.ts';

/**
 * Puts all of a run's temporary files in one directory, which goes when the run ends. A test's own
 * clean-up is not enough: it does not run for a file whose tests are all left out, or after Ctrl-C.
 */
export function setup() {
  const root = mkdtempSync(join(tmpdir(), 'intertie-tests-'));
  process.env.TMPDIR = root;
  // Where `fetch` keeps its records.
  process.env.XDG_STATE_HOME = join(root, 'state');
  process.env.INTERTIE_TEST_SOFTWARE = TEST_SOFTWARE_DIR;
  // Where `submit` keeps its index of files.
  process.env.XDG_CACHE_HOME = join(root, 'cache');
  process.once('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
}
