import { timerDuration } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import * as z from 'zod';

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
