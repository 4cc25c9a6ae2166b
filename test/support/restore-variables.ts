// Test files share a process. Vitest's `unstubEnvs` restores variables only before a test, so the daemons that the
// next file starts in `beforeAll` would inherit what the last test stubbed, such as an empty PATH.
import { afterAll, vi } from 'vitest';

afterAll(() => void vi.unstubAllEnvs());
