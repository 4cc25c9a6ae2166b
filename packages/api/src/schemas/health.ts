import * as z from 'zod';

export const healthInfo = z.object({
  ok: z.boolean(),
  failing: z.array(z.string()).describe('Any of "store", "backend", "spool" and "disk".'),
});
export type HealthInfo = z.output<typeof healthInfo>;
