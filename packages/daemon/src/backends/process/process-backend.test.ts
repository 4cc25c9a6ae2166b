import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, onTestFinished } from 'vitest';
import { runnerPath } from '../../testing/scratch.ts';
import { AttemptDir } from '../task/attempt-dir.ts';
import { backendContract } from '../testing/contract.ts';
import { backendOptions } from '../testing/site.ts';
import { openProcessBackend } from './open.ts';
import { powerOff } from './power-off.ts';

function siteWith(isolation) {
  return async () => {
    const options = await backendOptions('resources.cpus = 2', isolation);
    const tasksDir = join(options.siteDir, 'tasks');
    onTestFinished(() => powerOff(options.siteDir));
    return {
      open: (onUpdate) => openProcessBackend({ ...options, onUpdate }, runnerPath),
      untilRunning: (key) =>
        expect.poll(() => new AttemptDir(join(tasksDir, key)).read('ready')).not.toBe(''),
      leftovers: () => readdirSync(tasksDir),
    };
  };
}

backendContract('process', siteWith('none'));

describe.skipIf(!inject('sandboxed'))('under bubblewrap', () =>
  backendContract('process', siteWith('bubblewrap')),
);
