// Warnings about states that an administrator should end: a drain, misspelt rules, a roll-back and suspensions.
import { ApiError, type Client, type SiteInfo } from '@intertie/api';
import { type Finding, warning } from '@intertie/execution';
import { suspendedCountsText } from '../views/suspension.ts';

export function checkDrain({ drain }: SiteInfo): Finding[] {
  if (!drain) return [];
  const stopped = drain === 'all' ? 'no tasks, and no test job was run here' : 'no guests';
  const text = `The site is being drained, so it starts ${stopped}.`;
  return [warning('drain', text, 'End the drain with `intertie resume`.')];
}

export function checkNamesInRules({ unknownSites = [] }: SiteInfo): Finding[] {
  if (unknownSites.length === 0) return [];
  const text = `The rules name sites that are not members: ${unknownSites.join(', ')}.`;
  const cure =
    'Unless they have yet to join, spell them in intertie.toml as `intertie peers` does, and reload.';
  return [warning('rules', text, cure)];
}

export function checkRollback({ rollback }: SiteInfo): Finding[] {
  if (!rollback) return [];
  const { witness: peer, proven, noticedAt } = rollback;
  const loss = 'Jobs submitted after the snapshot are gone, and new job ids have skipped ahead.';
  const text = proven
    ? `This site's directory was rolled back to a snapshot, as ${peer} showed at ${noticedAt}. ${loss}`
    : `At ${noticedAt}, ${peer} knew of work that this site's store does not. Either the directory was rolled back to a snapshot, or ${peer} is wrong.`;
  const cure = proven
    ? `${peer} and the site's own two tokens were not suspended. If you removed ${peer}, or replaced admin.token or metrics.token, after the snapshot, do so again.`
    : `If it was rolled back, revoke again the tokens, partners and workers that you revoked after the snapshot. ${loss}`;
  return [warning('roll-back', text, cure)];
}

export async function checkSuspensions(client: Client): Promise<Finding[]> {
  const who = await client.suspended().then(suspendedCountsText, (error) => {
    // The gateway shows suspensions only to administrators, so other users skip this check.
    if (error instanceof ApiError && error.status === 403) return '';
    throw error;
  });
  if (!who) return [];
  const text = `A restore or a roll-back has suspended ${who}, since the site cannot tell whom it had revoked.`;
  return [warning('suspended', text, 'List them with `intertie confirm`, which also lets them back in.')];
}
