// The system calls that a guest may not make, because they would let it hold memory or disk that nobody can count.
// A seccomp filter works with every bubblewrap, whereas --disable-userns needs 0.8.
import { constants } from 'node:os';

const CLONE_NEWUSER = 0x10000000;
/** With the kernel's default number of objects, these allow 16 MiB of segments and 64 MiB of semaphores. */
const SYSV_MAX = { segmentBytes: 4096, semaphoresInSet: 32 };
/** UCX, which MPI libraries use, fails if it is refused a segment. These options make it use /dev/shm instead. */
export const AVOID_SYSV = ['--setenv', 'UCX_TLS', '^sysv'];
/** On x86-64, calls from here on are the same ones again, for the x32 ABI. */
const X32_CALLS = 0x40000000;
/** This call has the same number on every architecture. */
const CLONE3 = 435;
/**
 * From io_uring_setup on, calls are newer than some versions of strace, or work where no tracer sees. Programs do
 * without them on older kernels. pidfd_open, close_range and epoll_pwait2 touch no file, and are let through.
 */
const NEWER_CALLS = { first: 425, harmless: [434, 436, 441] };

interface Calls {
  clone: number;
  unshare: number;
  shmget: number;
  semget: number;
  msgget: number;
  /** The older way to make all the System V calls. */
  ipc?: number;
}

const GENERIC_CALLS: Calls = { clone: 220, unshare: 97, shmget: 194, semget: 190, msgget: 186 };

/** Each id is the kernel's AUDIT_ARCH value. One filter covers all, since nodes may differ from their gateway. */
const ARCHITECTURES: Record<string, [id: number, calls: Calls]> = {
  x86_64: [0xc000003e, { clone: 56, unshare: 272, shmget: 29, semget: 64, msgget: 68 }],
  i386: [0x40000003, { clone: 120, unshare: 310, shmget: 395, semget: 393, msgget: 399, ipc: 117 }],
  aarch64: [0xc00000b7, GENERIC_CALLS],
  arm: [0x40000028, { clone: 120, unshare: 337, shmget: 307, semget: 299, msgget: 303 }],
  ppc64le: [0xc0000015, { clone: 120, unshare: 282, shmget: 395, semget: 393, msgget: 399, ipc: 117 }],
  riscv64: [0xc00000f3, GENERIC_CALLS],
};

/** Classic BPF, as in linux/filter.h. A jump says how many instructions to skip. */
type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, operand: number];

const OPCODE = { load: 0x20, return: 0x06, equals: 0x15, above: 0x25, hasBits: 0x45 } as const;
const INSTRUCTION_BYTES = 8;
/** Offsets in struct seccomp_data. An argument has 64 bits, and the filter reads 32 at a time. */
const FIELD = { call: 0, architecture: 4, firstArgument: 16, secondArgument: 24, secondArgumentHigh: 28 };

const load = (field: number): Instruction => [OPCODE.load, 0, 0, field];
const SECCOMP_RET = { trap: 0x30000, errno: 0x50000, allow: 0x7fff0000 };
const failWith = (errno: number): Instruction => [OPCODE.return, 0, 0, SECCOMP_RET.errno + errno];
const ALLOW: Instruction = [OPCODE.return, 0, 0, SECCOMP_RET.allow];
const FORBID = failWith(constants.errno.EPERM);
/** strace does not see a call that a filter fails, but it does see this SIGSYS. */
const TRAP: Instruction = [OPCODE.return, 0, 0, SECCOMP_RET.trap];
/** ENOSYS, as from an older kernel, makes the C library fall back to a call whose arguments the filter can read. */
const UNSUPPORTED = failWith(constants.errno.ENOSYS);

function when(test: 'equals' | 'above' | 'hasBits', operand: number, ...body: Instruction[]): Instruction[] {
  return [[OPCODE[test], 0, body.length, operand], ...body];
}

/** In a user namespace of its own, a guest could mount a tmpfs. */
function namespaceRules({ clone, unshare }: Calls, forbid: Instruction): Instruction[] {
  const noUserNamespace = [load(FIELD.firstArgument), ...when('hasBits', CLONE_NEWUSER, forbid), ALLOW];
  return [
    ...when('equals', CLONE3, UNSUPPORTED),
    ...when('equals', clone, ...noUserNamespace),
    ...when('equals', unshare, ...noUserNamespace),
  ];
}

/** System V objects belong to no process, and the runner cannot list those of a sandbox. */
function sysvRules({ shmget, semget, msgget, ipc }: Calls, forbid: Instruction): Instruction[] {
  const sizeAtMost = (most: number): Instruction[] => [
    ...[load(FIELD.secondArgumentHigh), ...when('above', 0, forbid)],
    ...[load(FIELD.secondArgument), ...when('above', most, forbid), ALLOW],
  ];
  return [
    ...when('equals', shmget, ...sizeAtMost(SYSV_MAX.segmentBytes)),
    ...when('equals', semget, ...sizeAtMost(SYSV_MAX.semaphoresInSet)),
    ...when('equals', msgget, forbid),
    ...(ipc === undefined ? [] : when('equals', ipc, UNSUPPORTED)),
  ];
}

function newerCallRules(): Instruction[] {
  return [
    ...NEWER_CALLS.harmless.flatMap((call) => when('equals', call, ALLOW)),
    ...when('above', NEWER_CALLS.first - 1, UNSUPPORTED),
  ];
}

/** The program that `bwrap --seccomp` reads. It refuses every call on an architecture that is not listed above. */
export function guestFilter({ limitsSysv, isTraced }: { limitsSysv: boolean; isTraced?: boolean }): Buffer {
  const forbid = isTraced ? TRAP : FORBID;
  const rulesFor = (calls: Calls): Instruction[] => [
    load(FIELD.call),
    ...when('above', X32_CALLS - 1, UNSUPPORTED),
    ...namespaceRules(calls, forbid),
    ...(limitsSysv ? sysvRules(calls, forbid) : []),
    ...(isTraced ? newerCallRules() : []),
    ALLOW,
  ];
  const program = [
    load(FIELD.architecture),
    ...Object.values(ARCHITECTURES).flatMap(([id, calls]) => when('equals', id, ...rulesFor(calls))),
    UNSUPPORTED,
  ];
  return Buffer.concat(program.map(encode));
}

function encode([code, skipIfTrue, skipIfFalse, operand]: Instruction): Buffer {
  const bytes = Buffer.alloc(INSTRUCTION_BYTES);
  bytes.writeUInt16LE(code, 0);
  bytes.writeUInt8(skipIfTrue, 2);
  bytes.writeUInt8(skipIfFalse, 3);
  bytes.writeUInt32LE(operand, 4);
  return bytes;
}
