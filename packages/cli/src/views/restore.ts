import type { Restored } from '@intertie/daemon';
import { compact } from 'es-toolkit';
import { countsText } from './suspension.ts';

/** What a restore has changed, and what the administrator must do next. */
export function restoreNotes(restored: Restored, revokedTokens: boolean, dir: string): string[] {
  const counts: [number, string][] = [
    [restored.resumedJobs, 'Open jobs that go on'],
    [restored.cancelledJobs, 'Open jobs cancelled, as interactive or without the files that they need'],
    [restored.lostTasks, 'Tasks under --at-most-once that may have run since, and are lost'],
    [restored.voidInvitations, 'Invitations that are void, as they may have been used since'],
    [restored.damagedFiles, 'Files left out, as they were damaged before the backup'],
  ];
  const { users, partners, workers } = restored.suspended;
  const suspended = countsText(users, partners, workers);
  return compact([
    ...counts.map(([count, what]) => count > 0 && `${what}: ${count.toLocaleString('en-US')}.`),
    'The site has a new admin.token and a new metrics.token. Replace any copies of the old ones.',
    revokedTokens &&
      'Every token is revoked. Issue new ones with `intertie users add`: `intertie users list` shows who has none.',
    suspended && `Suspended, as they may have been revoked since: ${suspended}.`,
    suspended && `Once the site runs, list them and let them back in with: intertie confirm --dir ${dir}`,
    restored.drain &&
      `The site was being drained, so it starts no ${restored.drain === 'all' ? 'tasks' : 'guests'} until \`intertie resume\`.`,
    restored.configProblem && 'Mend its intertie.toml before you start it:',
    restored.configProblem,
  ]);
}
