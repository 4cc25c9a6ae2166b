import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, onTestFinished } from 'vitest';
import { SystemClock } from '../../clock.ts';
import { parseConfig } from '../../config/load.ts';
import { Manifests } from '../../staging/manifests.ts';
import { Shelves } from '../../staging/shelves.ts';
import { runnerPath, scratchDir, silent } from '../../testing/scratch.ts';
import { AttemptDir } from '../task/attempt-dir.ts';
import { backendContract } from '../testing/contract.ts';
import { openProcessBackend } from './open.ts';
import { powerOff } from './power-off.ts';

function siteWith(isolation) {
  return async () => {
    const siteDir = scratchDir();
    onTestFinished(() => powerOff(siteDir));
    const config = parseConfig(`name = "a"\nresources.cpus = 2\nbackend.isolation = "${isolation}"`, 'test');
    const common = {
      siteDir,
      config,
      spoolDir: siteDir,
      nameOf: ({ name }) => name,
      self: 'a',
      log: silent,
      clock: new SystemClock(),
      manifests: new Manifests(),
    };
    const shelves = await Shelves.open(siteDir);
    return {
      open: (onUpdate) => openProcessBackend({ ...common, shelves, onUpdate }, runnerPath),
      untilRunning: (key) =>
        expect.poll(() => new AttemptDir(join(siteDir, 'tasks', key)).read('ready')).not.toBe(''),
      leftovers: () => readdirSync(join(siteDir, 'tasks')),
    };
  };
}

backendContract('process', siteWith('none'));

describe.skipIf(!inject('sandboxed'))('under bubblewrap', () =>
  backendContract('process', siteWith('bubblewrap')),
);
