import type { SiteInfo } from '@intertie/api';
import { type Finding, warning } from '@intertie/execution';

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
