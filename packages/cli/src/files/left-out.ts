import { note } from '../terminal/print.ts';

const MAX_NAMED = 10;

const REASONS = {
  credential: 'Credentials are not sent',
  unreadable: 'What you may not read is not sent',
  system: "These links lead to each host's own files, unless you --carry what they lead to",
  special: 'Sockets, pipes and devices are not sent',
};

export interface LeftOut {
  path: string;
  reason: keyof typeof REASONS;
}

/** The tasks of an array, or the modules of a job, may each name the same directory. */
const noted = new Set<string>();

export function noteLeftOut(leftOut: LeftOut[], advice?: string): void {
  for (const [kind, sentence] of Object.entries(REASONS)) {
    const fresh = leftOut.filter(({ path, reason }) => reason === kind && !noted.has(path));
    const paths = [...new Set(fresh.map(({ path }) => path))];
    if (paths.length === 0) continue;
    for (const path of paths) noted.add(path);
    const more = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : '';
    note(`${sentence}: ${paths.slice(0, MAX_NAMED).join(', ')}${more}.${advice ? ` ${advice}` : ''}`);
  }
}
