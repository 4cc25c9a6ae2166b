import { isCoveredByFingerprint, STARTUP_FILES } from '@intertie/core';
import { globMatcher } from '@intertie/protocol';
import { CPU_DIR, HIDDEN_PATTERNS, SHOWN_PATTERNS } from '../runtime/system-files.ts';

/** The files outside /usr that a copy sees of its host. It brings the start-up files from home. */
export const CONFIGURATION_PATTERNS = SHOWN_PATTERNS.split(' ').filter(
  (pattern) => pattern !== CPU_DIR && !STARTUP_FILES.includes(pattern),
);

const HIDDEN = HIDDEN_PATTERNS.split(' ').map(globMatcher);

/** Whether an image of the system holds this path: the fingerprint covers it, or it is on the way to such a file. */
export function isPartOfSystem(path: string): boolean {
  if (path === '/' || isCoveredByFingerprint(path)) return true;
  if (!/^\/(etc|var)(\/|$)/.test(path) || HIDDEN.some((matches) => matches(path))) return false;
  const depth = path.split('/').length;
  return CONFIGURATION_PATTERNS.some((pattern) => globMatcher(pattern.split('/', depth).join('/'))(path));
}
