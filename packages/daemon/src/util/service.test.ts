import { expect, onTestFinished, test, vi } from 'vitest';
import { openLog } from './service.ts';

test('control characters from a peer are escaped in the log, and parse back unchanged', () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const reason = '\x1b[2J\x9b2J\u202e\n';
  openLog('info', {}).warn({ reason }, 'refused');
  const [[line]] = write.mock.calls;
  expect(line).toMatch(/^[ -~]+\n$/);
  expect(JSON.parse(line).reason).toBe(reason);
});
