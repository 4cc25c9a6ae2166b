import { timerDuration } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import * as z from 'zod';

/** How long a gateway and a worker each wait for the other's first message. */
export const HANDSHAKE_TIMEOUT_MS = 10_000;

export const poolSection = z
  .strictObject({
    lease: timerDuration(LIMITS.minLeaseMs)
      .prefault('1m')
      .describe('How long a worker whose connection is lost keeps its tasks before they are placed again.'),
  })
  .prefault({});

export interface PoolSections {
  pool: z.output<typeof poolSection>;
}
