import * as z from 'zod';

export const healthInfo = z.object({
  ok: z.boolean(),
  failing: z.array(z.string()).describe('Of "store", "backend" and "spool".'),
});
export type HealthInfo = z.output<typeof healthInfo>;
