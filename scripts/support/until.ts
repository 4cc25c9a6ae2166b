import waitFor from 'p-wait-for';

export interface Wait {
  /** Completes the error's "gave up waiting until". */
  what?: string;
  everyMs?: number;
  timeoutMs?: number;
}

export async function until(
  condition: () => boolean | Promise<boolean>,
  { what = String(condition), everyMs = 100, timeoutMs = 120_000 }: Wait = {},
): Promise<void> {
  const timeout = { milliseconds: timeoutMs, message: `gave up waiting until ${what}` };
  await waitFor(condition, { interval: everyMs, timeout });
}
