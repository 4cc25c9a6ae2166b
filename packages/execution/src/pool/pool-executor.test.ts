import { bareOutcome } from '@intertie/core';
import { expect, onTestFinished, test } from 'vitest';
import { backendOptions, launch } from '../testing/site.ts';
import { Assignments } from './assignments.ts';
import { PoolExecutor } from './pool-executor.ts';

const RETURNED = { kind: 'returned' };
const SETUP_FAILED = { kind: 'ended', outcome: bareOutcome('setup-failed') };

// A worker that lost power has no record of a start, and answers like one that never began the task.
test.each([
  { atMostOnce: true, reconnects: true, report: RETURNED, ending: 'vanished' },
  { atMostOnce: true, reconnects: true, report: SETUP_FAILED, ending: 'vanished' },
  { atMostOnce: true, reconnects: false, report: RETURNED, ending: 'returned' },
  { atMostOnce: false, reconnects: true, report: RETURNED, ending: 'returned' },
])(
  '$report.kind counts as $ending (at most once: $atMostOnce, over a new connection: $reconnects)',
  async ({ atMostOnce, reconnects, report, ending }) => {
    const site = await backendOptions('');
    const [sent, endings] = [[], []];
    const workers = { send: (_, { kind }) => sent.push(kind) };
    const executor = new PoolExecutor(site, workers, await Assignments.open(site.siteDir));
    onTestFinished(() => executor.close());
    executor.recover([], [], {
      recovered: () => {},
      returned: () => endings.push('returned'),
      ended: (_, { cause }) => endings.push(cause),
    });
    executor.start(launch('t', 'true', { atMostOnce }), 'w');
    await expect.poll(() => sent).toEqual(['run']);
    if (reconnects) executor.onConnected('w');
    executor.onReport('w', { ...report, key: 't' });
    expect(endings).toEqual([ending]);
  },
);
