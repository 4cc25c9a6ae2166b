// Warnings about states that an administrator should end: a drain, a roll-back and suspensions.
import { ApiError, type Client, type SiteInfo } from '@intertie/api';
import { type Finding, warning } from '@intertie/execution';
import { suspendedCountsText } from '../views/suspension.ts';

export function checkDrain({ drain }: SiteInfo): Finding[] {
  if (!drain) return [];
  const stopped = drain === 'all' ? 'no tasks, and no test job was run here' : 'no guests';
  return [
    warning(
      'drain',
      `The site is being drained, so it starts ${stopped}.`,
      'End the drain with `intertie resume`.',
    ),
  ];
}

export function checkRollback({ rollback }: SiteInfo): Finding[] {
  if (!rollback) return [];
  const { witness, proven, noticedAt } = rollback;
  const loss = 'Jobs submitted after the snapshot are gone, and new job ids have skipped ahead.';
  if (proven)
    return [
      warning(
        'roll-back',
        `This site's directory was rolled back to a snapshot, as ${witness} showed at ${noticedAt}. ${loss}`,
        `${witness} and the site's own two tokens were not suspended. If you removed ${witness}, or replaced admin.token or metrics.token, after the snapshot, do so again.`,
      ),
    ];
  return [
    warning(
      'roll-back',
      `At ${noticedAt}, ${witness} knew of work that this site's store does not. Either the directory was rolled back to a snapshot, or ${witness} is wrong.`,
      `If it was rolled back, revoke again the tokens, partners and workers that you revoked after the snapshot. ${loss}`,
    ),
  ];
}

export async function checkSuspensions(client: Client): Promise<Finding[]> {
  const who = await client.suspended().then(suspendedCountsText, (error) => {
    // Only an administrator may ask.
    if (error instanceof ApiError && error.status === 403) return '';
    throw error;
  });
  if (!who) return [];
  return [
    warning(
      'suspended',
      `A restore or a roll-back has suspended ${who}, since the site cannot tell whom it had revoked.`,
      'List them with `intertie confirm`, which also lets them back in.',
    ),
  ];
}
