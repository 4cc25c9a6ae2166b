import type { TracedRun } from '@intertie/protocol';

/** The account of every sandboxed task that is not traced. */
export const TASK_USER = 'task';

/** The sandbox's own versions of files in /etc, by name. The last two are for a task with no network. */
export function ownFiles(): Record<'passwd' | 'group' | 'hosts' | 'resolv.conf', string> {
  return {
    passwd: `${TASK_USER}:x:${process.getuid?.()}:${process.getgid?.()}::/tmp:/bin/sh\n`,
    group: `${TASK_USER}:x:${process.getgid?.()}:\n`,
    hosts: '127.0.0.1 localhost task\n::1 localhost\n',
    'resolv.conf': '',
  };
}

/** The same for a traced task. Its own host name resolves without DNS, which would count as a side effect. */
export function tracedFiles(
  { user, uid, group, gid, home, shell }: TracedRun,
  hostName: string,
): Record<string, string> {
  return {
    passwd: `${user}:x:${uid}:${gid}::${home}:${shell}\n`,
    group: `${group}:x:${gid}:\n`,
    hosts: `127.0.0.1 localhost\n127.0.1.1 ${hostName}\n::1 localhost ${hostName}\n`,
    'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
  };
}
