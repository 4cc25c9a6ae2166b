/** The account that every sandboxed task has. */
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
