// What the calls that make, move or remove a name mean for a trace.
import { type Handler, PATH, PATH_AT, possible } from './file-calls.ts';
import { DIRECTORY, type Entry, FILE, isTemporary } from './given-files.ts';
import { stringOf, TraceError } from './strace-text.ts';
import type { PathArguments, Target, TracedCall } from './traced-call.ts';

const SECOND_PATH: PathArguments = { path: 1 };
const SECOND_PATH_AT: PathArguments = { descriptor: 2, path: 3 };

/** Every later path may depend on a link or a rename, so it must be known whether, and where, it took place. */
function certain(call: TracedCall, targets: Target[]): Target {
  const target = call.only(targets);
  if (call.result === '?' || target.place.origin.includes('/../'))
    throw new TraceError(`it is not known what ${call.name} did`);
  return target;
}

/** These calls act on a link itself, even where a slash follows its name. */
function names(call: TracedCall, where: PathArguments): Target[] {
  return call.targets(where, false).map((target) => ({ ...target, followsLink: false }));
}

export function create(call: TracedCall, targets: Target[], entry: Entry): void {
  if (call.error) {
    for (const target of targets) call.recordFailure(target, true);
    return;
  }
  const { place } = entry.kind === 'link' ? certain(call, targets) : call.only(targets);
  call.findings.access('written', place.ownPath);
  place.create(entry);
}

const mkdir =
  (where: PathArguments): Handler =>
  (call) =>
    create(call, names(call, where), DIRECTORY);

const symlink =
  (where: PathArguments): Handler =>
  (call) =>
    create(call, names(call, where), { kind: 'link', target: call.error ? '' : stringOf(call.arg(0)) });

const mknod =
  (where: PathArguments): Handler =>
  (call) => {
    if (call.has('S_IFCHR') || call.has('S_IFBLK')) call.sideEffect();
    else create(call, names(call, where), FILE);
  };

/** To remove a directory shows that it was empty. */
const remove =
  (where: PathArguments): Handler =>
  (call) => {
    const targets = names(call, where);
    if (call.error) {
      for (const target of targets) call.recordFailure(target);
      return;
    }
    const target = call.only(possible(targets));
    if (call.name === 'rmdir' || call.has('AT_REMOVEDIR')) call.record('listed', target);
    call.findings.access('removed', target.place.ownPath);
    target.place.remove();
  };

/** The error does not say which of the two paths it concerns. */
function recordFailures(call: TracedCall, sources: Target[], destinations: Target[]): void {
  const all = [...sources, ...destinations];
  // A node's temporary directory is another file system at home too.
  if (call.error === 'EXDEV' && all.some(({ place }) => isTemporary(place.origin))) return;
  const hasSource = sources.length > 0 && sources.every(({ place }) => place.entry);
  for (const source of sources)
    if (call.error === 'ENOTEMPTY' || (call.error === 'ENOENT' && hasSource)) call.record('found', source);
    else call.recordFailure(source);
  if (call.error === 'ENOENT' && !hasSource) return;
  for (const destination of destinations) call.recordFailure(destination, true);
}

const rename =
  (from: PathArguments, to: PathArguments): Handler =>
  (call) => {
    const [sources, destinations] = [names(call, from), names(call, to)];
    if (call.error) return recordFailures(call, sources, destinations);
    const [source, destination] = [certain(call, possible(sources)), certain(call, destinations)];
    const [oldPath, newPath] = [source.place.ownPath, destination.place.ownPath];
    call.record('read', source);
    if (source.place.parent === destination.place.parent && oldPath === newPath) return;
    if (call.has('RENAME_EXCHANGE')) {
      call.record('read', destination);
      for (const path of [oldPath, newPath]) call.findings.renamedTo(path);
      source.place.swapWith(destination.place);
      return;
    }
    if (destination.place.entry?.kind === 'directory') call.record('listed', destination);
    call.findings.access('removed', oldPath);
    call.findings.renamedTo(newPath);
    source.place.moveTo(destination.place);
  };

/** A source that has no name was opened with O_TMPFILE. */
const link =
  (from: PathArguments, to: PathArguments): Handler =>
  (call) => {
    const [sources, destinations] = [call.targets(from, call.has('AT_SYMLINK_FOLLOW')), names(call, to)];
    if (sources.length === 0) return create(call, destinations, FILE);
    if (call.error) return recordFailures(call, sources, destinations);
    const [source, destination] = [certain(call, possible(sources)), certain(call, destinations)];
    call.record('read', source);
    call.findings.access('written', destination.place.ownPath);
    source.place.linkTo(destination.place);
  };

export const NAME_CALLS: Record<string, Handler> = {
  mkdir: mkdir(PATH),
  mkdirat: mkdir(PATH_AT),
  mknod: mknod(PATH),
  mknodat: mknod(PATH_AT),
  symlink: symlink(SECOND_PATH),
  symlinkat: symlink({ descriptor: 1, path: 2 }),
  unlink: remove(PATH),
  rmdir: remove(PATH),
  unlinkat: remove(PATH_AT),
  rename: rename(PATH, SECOND_PATH),
  renameat: rename(PATH_AT, SECOND_PATH_AT),
  renameat2: rename(PATH_AT, SECOND_PATH_AT),
  link: link(PATH, SECOND_PATH),
  linkat: link(PATH_AT, SECOND_PATH_AT),
};
