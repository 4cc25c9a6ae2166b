import { UnreachableError } from '@intertie/api';
import { expect, onTestFinished, test, vi } from 'vitest';
import { retryAcrossRestarts } from './retries.ts';

test('a gateway that hangs is given five minutes, however long each call takes to fail', async () => {
  let nowMs = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => vi.restoreAllMocks());
  const hang = vi.fn(async () => {
    nowMs += 150_000;
    throw new UnreachableError('no answer');
  });
  await expect(retryAcrossRestarts(hang)).rejects.toThrow('no answer');
  expect(hang).toHaveBeenCalledTimes(3);
});
