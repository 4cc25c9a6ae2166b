import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { jobRequest } from './requests.ts';

const withOptions = {
  command: ['true'],
  name: 'n',
  concurrency: 2,
  memoryBytes: 3,
  timeLimitMs: 4,
  platform: 'any',
  deadlineMs: 5,
  sites: ['a'],
  logFiles: { stdout: 'o' },
  minReliability: 0.5,
  failuresPerHour: 6,
  verify: 0.9,
};

// The digests were made with the first release's schema.
test.each([
  [{ command: ['true'] }, 'b5a5f6a22c3615fa0a291b6f3362fabc'],
  [{ command: ['true'], interactive: false }, 'b5a5f6a22c3615fa0a291b6f3362fabc'],
  [withOptions, 'e3016ab552e5ef35cfe9bcdc9ab2e467'],
])(
  'request %# parses to the same text as ever, so its idempotency key survives an upgrade',
  (request, digest) => {
    const text = JSON.stringify(jobRequest.parse(request));
    expect(createHash('md5').update(text).digest('hex')).toBe(digest);
  },
);
