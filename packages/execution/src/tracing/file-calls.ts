// What the calls that look at a file, open it or set its attributes mean for a trace.
import type { Access } from '@intertie/protocol';
import { FILE, isTemporary } from './given-files.ts';
import { stringOf } from './strace-text.ts';
import type { PathArguments, Target, TracedCall } from './traced-call.ts';

export type Handler = (call: TracedCall) => void;

export const PATH: PathArguments = { path: 0 };
export const PATH_AT: PathArguments = { descriptor: 0, path: 1 };
const DESCRIPTOR: PathArguments = { descriptor: 0 };

/** An access list of this size has only the owner, the group and others, so it repeats the mode. */
const PLAIN_ACL_BYTES = 28;
const SPECIAL_MODE_BITS = 0o7000;
const MAX_REMEMBERED_DESCRIPTOR = 1024;

function followsLink(call: TracedCall): boolean {
  const isForLinks =
    /^(l[a-z]*(stat|chown|xattr)|readlink(at)?)$/.test(call.name) && call.name !== 'listxattr';
  return !isForLinks && !call.has('AT_SYMLINK_NOFOLLOW');
}

function record(call: TracedCall, kind: Access['kind'], targets: Target[]): void {
  for (const target of targets)
    if (call.error) call.recordFailure(target);
    else call.record(kind, target);
}

/** A look at a file that is open adds nothing to its opening. */
const look =
  (where: PathArguments): Handler =>
  (call) => {
    if (call.isByDescriptor(where)) return;
    const targets = call.targets(where, followsLink(call)).filter(({ isOpenFile }) => !isOpenFile);
    record(call, 'found', targets);
  };

/** To be told "no" is an answer, and no refusal. */
const access =
  (where: PathArguments): Handler =>
  (call) => {
    const isDenied = ['EACCES', 'EROFS', 'EPERM', 'ETXTBSY'].includes(call.error ?? '');
    const kind = !call.has('W_OK') ? 'found' : isDenied ? 'unwritable' : 'writable';
    for (const target of call.targets(where, followsLink(call)))
      if (call.error && !isDenied) call.recordFailure(target);
      else call.record(kind, target);
  };

const open =
  (where: PathArguments): Handler =>
  (call) => {
    const creates = call.name === 'creat' || call.has('O_CREAT');
    const follows = !call.has('O_NOFOLLOW') && !(creates && call.has('O_EXCL'));
    const targets = call.targets(where, follows);
    if (call.error) {
      for (const target of targets) call.recordFailure(target, creates);
      return;
    }
    remember(call);
    for (const target of openedTargets(call, targets)) {
      const kind = kindOfOpen(call, target, creates);
      call.record(kind, target);
      const { place } = target;
      if (kind !== 'found' && kind !== 'read' && (place.isAbsent || place.entry?.kind === 'file'))
        place.create(FILE);
    }
  };

/** strace prints the real path of what was opened. That settles doubts, and mends whatever was resolved wrongly. */
function openedTargets(call: TracedCall, targets: Target[]): Target[] {
  const place = call.placeOf(call.result);
  const named = targets.filter(({ isOpenFile }) => !isOpenFile);
  if (!place) return named;
  const same = named.filter((target) => target.place.origin === place.origin);
  if (same.length > 0) {
    if (named.length > 1) call.process.directory.possible = same.flatMap(({ start }) => start ?? []);
    return same;
  }
  const opened = { place, through: [], isBlocked: false, isOpenFile: false, followsLink: false };
  // The origin follows the system's links itself.
  return named.length === 1 && !place.entry && !place.isAbsent ? named : [...named, opened];
}

function kindOfOpen(call: TracedCall, { place: { entry } }: Target, creates: boolean): Access['kind'] {
  if (call.has('O_TMPFILE')) return 'writable';
  if (call.has('O_PATH') || call.has('O_DIRECTORY') || entry?.kind === 'directory') return 'found';
  if (call.name === 'creat' || call.has('O_TRUNC') || (creates && call.has('O_EXCL'))) return 'written';
  if (call.has('O_RDONLY')) return creates && !entry ? 'updated' : 'read';
  return call.has('O_APPEND') ? 'appended' : 'updated';
}

/** Notes which file the descriptor in a call's result is, for paths such as /dev/fd/3. */
function remember(call: TracedCall): void {
  const [number, place] = [Number.parseInt(call.result, 10), call.placeOf(call.result)];
  if (place && number < MAX_REMEMBERED_DESCRIPTOR) call.process.descriptors.set(number, place);
  else call.process.descriptors.delete(number);
}

/**
 * The kernel opens a script's interpreter unseen, and only fails if that is missing or was not sent. The origin can
 * look at its own scripts, but not at one that the task wrote.
 */
const execute =
  (where: PathArguments): Handler =>
  (call) => {
    const targets = call.targets(where, followsLink(call));

    const lacksInterpreter = call.error === 'ENOEXEC' || call.error === 'ENOENT';
    if (lacksInterpreter && targets.some(({ place }) => place.isOwn)) call.sideEffect();
    if (call.error && call.error !== 'ENOEXEC') record(call, 'executed', targets);
    else for (const target of possible(targets)) call.record('executed', target);
  };

/** Of the files that a call may have succeeded on, leaves out those that are known not to exist. */
export function possible(targets: Target[]): Target[] {
  const left = targets.filter(({ place }) => !place.isAbsent);
  return left.length > 0 ? left : targets;
}

const list: Handler = (call) => record(call, 'listed', call.targets(DESCRIPTOR, false));

/** A lock counts whether or not it was granted. */
function lock(call: TracedCall, isExclusive: boolean): void {
  const place = call.placeOf(call.arg(0));
  if (place) call.record(isExclusive ? 'locked' : 'locked-shared', { place, followsLink: false });
}

const flock: Handler = (call) => {
  if (!call.has('LOCK_UN')) lock(call, !call.has('LOCK_SH'));
};

const fcntl: Handler = (call) => {
  const command = call.arg(1);
  if (command.startsWith('F_DUPFD')) duplicate(call);
  else if (command.includes('GETLK')) lock(call, false);
  else if (/SETLK|SETLEASE/.test(command) && !call.arg(2).includes('F_UNLCK'))
    lock(call, !call.arg(2).includes('F_RDLCK'));
};

const duplicate: Handler = (call) => {
  if (!call.error) remember(call);
};

/** A change through a link in /proc whose target is not known cannot be recorded. */
function change(call: TracedCall, kind: Access['kind'], where: PathArguments): Target[] {
  const targets = call.targets(where, followsLink(call));
  if (!call.error && !call.isByDescriptor(where)) call.only(possible(targets));
  record(call, kind, call.error ? targets : possible(targets));
  return targets;
}

const truncate =
  (where: PathArguments): Handler =>
  (call) => {
    change(call, call.arg(1) === '0' ? 'written' : 'updated', where);
  };

const setTimes =
  (where: PathArguments): Handler =>
  (call) => {
    change(call, 'touched', where);
  };

/** A trace returns only the nine permission bits. */
const chmod =
  (where: PathArguments): Handler =>
  (call) => {
    const targets = change(call, 'touched', where);
    const mode = Number.parseInt(call.arg((where.path ?? 0) + 1), 8);
    if (!call.error && mode & SPECIAL_MODE_BITS && targets.some(({ place }) => !isTemporary(place.origin)))
      call.sideEffect();
  };

/**
 * The sandbox has one user and one group, so a chown that succeeds there only repeats them, as `cp -a` and gzip do.
 * But to name only a path and a group is chgrp, which is meant to change a group that a directory at home hands down.
 */
const chown =
  (where: PathArguments): Handler =>
  (call) => {
    const [user, group] = call.args.slice((where.path ?? 0) + 1);
    const isChgrp = !call.isByDescriptor(where) && user === '-1' && group !== '-1';
    if (call.error ? call.error !== 'ENOENT' : isChgrp) call.sideEffect();
    else record(call, 'found', call.targets(where, followsLink(call)));
  };

/** `cp -a`, `mv` and `sed -i` copy a mode as an access list, and a label for SELinux. No other attribute is returned. */
const changeAttribute =
  (where: PathArguments): Handler =>
  (call) => {
    const name = call.arg(1).endsWith('"') ? stringOf(call.arg(1)) : '';
    const bytes = call.name.includes('remove') ? 0 : Number(call.arg(3));
    const mostBytes = name === 'system.posix_acl_access' ? PLAIN_ACL_BYTES : PLAIN_ACL_BYTES - 1;
    const isHarmless =
      name === 'security.selinux' || (name.startsWith('system.posix_acl_') && bytes <= mostBytes);
    if (isHarmless || call.error === 'ENOENT')
      change(call, bytes === PLAIN_ACL_BYTES ? 'touched' : 'found', where);
    else call.sideEffect();
  };

function each(names: string, handler: Handler): Record<string, Handler> {
  return Object.fromEntries(names.split(' ').map((name) => [name, handler]));
}

export const FILE_CALLS: Record<string, Handler> = {
  ...each('stat lstat statfs readlink getxattr lgetxattr listxattr llistxattr', look(PATH)),
  ...each('newfstatat fstatat statx readlinkat name_to_handle_at', look(PATH_AT)),
  inotify_add_watch: look({ path: 1 }),
  access: access(PATH),
  ...each('faccessat faccessat2', access(PATH_AT)),
  ...each('open creat', open(PATH)),
  openat: open(PATH_AT),
  execve: execute(PATH),
  execveat: execute(PATH_AT),
  getdents: list,
  flock,
  fcntl,
  ...each('dup dup2 dup3', duplicate),
  truncate: truncate(PATH),
  ftruncate: truncate(DESCRIPTOR),
  ...each('utime utimes', setTimes(PATH)),
  ...each('utimensat utimensat_time futimesat', setTimes(PATH_AT)),
  chmod: chmod(PATH),
  fchmod: chmod(DESCRIPTOR),
  fchmodat: chmod(PATH_AT),
  ...each('chown lchown', chown(PATH)),
  fchown: chown(DESCRIPTOR),
  fchownat: chown(PATH_AT),
  ...each('setxattr lsetxattr removexattr lremovexattr', changeAttribute(PATH)),
  ...each('fsetxattr fremovexattr', changeAttribute(DESCRIPTOR)),
};
