import type { Members, Notice } from '@intertie/core';
import type { Logger } from 'pino';

export function logNotice(log: Logger, notice: Notice, members: Members): void {
  if (notice.kind === 'site-introduced')
    log.info(
      { name: notice.name, peerId: notice.site, by: members.nameOf(notice.by) },
      'a site awaits approval',
    );
  if (notice.kind === 'rolled-back')
    log.warn(
      { witness: members.nameOf(notice.witness) },
      notice.proven
        ? "this site's directory was rolled back to a snapshot: see `intertie doctor`"
        : "a partner knows of work that this site's store does not, as after a roll-back: see `intertie doctor`",
    );
  if (notice.kind !== 'attempt-ended' && notice.kind !== 'guest-ended') return;
  const { cause, attempt } = notice;
  const task = { job: attempt.job, task: attempt.task, cause };
  if (notice.kind === 'attempt-ended')
    log.info({ ...task, at: members.nameOf(notice.site) }, 'attempt ended');
  else log.info({ ...task, origin: members.nameOf(notice.origin), owner: notice.owner }, 'guest ended');
}
