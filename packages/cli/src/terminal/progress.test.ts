import { expect, onTestFinished, test, vi } from 'vitest';
import { Progress } from './progress.ts';

test('a log gets a line of progress every 30 seconds', () => {
  onTestFinished(() => vi.restoreAllMocks());
  const now = vi.spyOn(performance, 'now').mockReturnValue(0);
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const progress = new Progress('sending', 70, String, { logsLines: true });
  for (let seconds = 1; seconds <= 70; seconds++) {
    now.mockReturnValue(seconds * 1_000);
    progress.add(1);
  }
  expect(write.mock.calls).toEqual([['sending 30 / 70\n'], ['sending 60 / 70\n']]);
});
