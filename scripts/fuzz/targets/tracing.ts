// strace's log, most of whose text a guest chooses.

import assert from 'node:assert/strict';
import { codecs } from '@intertie/protocol';
import { LogReducer } from '../../../packages/execution/src/tracing/log-reducer.ts';
import { TraceError } from '../../../packages/execution/src/tracing/strace-text.ts';
import { type Target, target } from '../target.ts';

const ENTRIES = [{ path: 'root' }, { path: 'root/d' }, { path: 'root/l', link: 'd' }];
const TREES = [{ path: '/w', entries: ENTRIES.map((entry) => ({ ...entry, executable: false })) }];

const FILES = String.raw`1 symlinkat("../l", AT_FDCWD</w>, "d/m") = 0
1 openat(AT_FDCWD</w>, "d/m/a \"\303\251", O_RDWR|O_CREAT|O_TRUNC, 0666) = 3</w/d/a \"\303\251>
1 fcntl(3</w/d/a>, F_SETLK, {l_type=F_WRLCK, l_whence=SEEK_SET}) = 0
1 vfork( <unfinished ...>
2 chdir("l") = 0
1 <... vfork resumed>) = 7
2 renameat2(AT_FDCWD, "../d", AT_FDCWD, "/w/e", RENAME_NOREPLACE) = 0
2 linkat(AT_FDCWD, "/proc/self/fd/3", 4</w>, "h", AT_SYMLINK_FOLLOW) = 0
2 access("../x", W_OK) = -1 ENOENT (No such file or directory)
2 +++ killed by SIGKILL +++
1 fchmod(3</w/e/a>(deleted), 0600) = 0
1 rmdir("e") = -1 ENOTEMPTY (Directory not empty)`;

const SOCKETS = `1 socket(AF_INET, SOCK_DGRAM, IPPROTO_IP) = 3<socket:[1]>
1 connect(3<socket:[1]>, {sa_family=AF_INET, sin_port=htons(9), sin_addr=inet_addr("127.0.0.1")}, 16) = 0
1 sendmsg(4<socket:[2]>, {msg_name={sa_family=AF_UNIX, sun_path=@"a"}, msg_iov=[{iov_base="x"...}]}, 0) = ?
1 bind(5<socket:[3]>, {sa_family=AF_UNIX, sun_path="s"}, 4) = 0
1 --- SIGSYS {si_signo=SIGSYS, si_code=SYS_SECCOMP, si_syscall=__NR_unshare} ---`;

export const tracingTargets: Record<string, Target> = {
  strace: target({
    samples: [FILES, SOCKETS].map(
      (calls) =>
        `1 stat("/.intertie/task-begins/w", 0x1) = -1 ENOENT (No)\n${calls}\n1 +++ exited with 0 +++\n`,
    ),
    maxBytes: 2 ** 17,
    read(bytes) {
      const reducer = new LogReducer(TREES);
      reducer.write(bytes.toString('latin1'));
      return { ...reducer.finish(true), written: [], removed: [], startedUs: 0, endedUs: 0 };
    },
    refusals: [TraceError],
    check: (trace) => assert.deepEqual(codecs.trace.decode(codecs.trace.encode(trace)), trace),
  }),
};
