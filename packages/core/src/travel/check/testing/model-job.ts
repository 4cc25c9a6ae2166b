// Runs a few kinds of command on a model file system, and traces them as a host does.

import type { Access, ManifestEntry, Trace } from '@intertie/protocol';
import { childPath } from '../../snapshot/listing.ts';
import { parentOf } from '../paths.ts';
import { blobOf, type ModelEntry, type ModelFiles } from './model-files.ts';

export type Command =
  | { name: 'cat' | 'stat' | 'ls' | 'write' | 'append' | 'mkdir' | 'rm' | 'chmod'; path: string }
  | { name: 'mv' | 'ln'; path: string; other: string };

interface Place {
  /** The real path. Absent if the way there is broken. */
  real?: string;
  entry?: ModelEntry;
  report(kind: Access['kind'], byRename?: boolean): void;
}

export class ModelJob {
  /** All that the job has seen. Whatever it writes depends on this. */
  log = '';
  readonly #accesses = new Map<string, Access>();
  /** For each entry that the job has moved, the path by which the trace goes on calling it. */
  readonly #firstNames = new Map<ModelEntry, string>();
  readonly #ownLinks = new Set<ModelEntry>();
  readonly #before: ModelFiles;

  constructor(
    private readonly files: ModelFiles,
    private readonly workDir: string,
  ) {
    this.#before = files.clone();
  }

  run(commands: Command[]): this {
    for (const command of commands) this.log += `${this.#run(command) ?? 'failed'};`;
    return this;
  }

  get trace(): Pick<Trace, 'accesses' | 'written' | 'removed'> {
    const [before, after] = [this.#before.entries, this.files.entries];
    const isGone = (path: string): boolean => before.get(path)?.type !== after.get(path)?.type;
    const changed = [...after].filter(([path, { version }]) => before.get(path)?.version !== version);
    const written = changed.map(([path, { type, text, mode }]): ManifestEntry => {
      const content = type === 'file' ? blobOf(text) : undefined;
      return {
        path: path.slice(1),
        executable: false,
        mode,
        content,
        link: type === 'link' ? text : undefined,
      };
    });
    const removed = [...before.keys()].filter((path) => isGone(path) && !isGone(parentOf(path)));
    return { accesses: [...this.#accesses.values()], written, removed };
  }

  #run(command: Command): string | undefined {
    const { name, path } = command;
    const creates = ['write', 'append', 'mkdir', 'ln'].includes(name);
    const place = this.#find(path, !['mkdir', 'rm', 'mv', 'ln'].includes(name), creates);
    const { real, entry, report } = place;
    if (real === undefined) return undefined;
    if (!entry && !creates) return void report('missed');
    const needs = { cat: 'file', write: 'file', append: 'file', chmod: 'file', ls: 'directory' }[
      name as string
    ];
    if (entry && needs && entry.type !== needs) return void report('found');
    const text = `${this.log.length}${this.log.slice(-12)}`;
    switch (command.name) {
      case 'cat':
        report('read');
        return entry?.text;
      case 'stat':
        report('found');
        return `${entry?.type} ${entry?.text.length}`;
      case 'ls':
        report('listed');
        return this.files.namesIn(real).join();
      case 'write':
      case 'append':
        report(name === 'write' ? 'written' : 'appended');
        this.#update(real, entry, { text: (name === 'append' ? (entry?.text ?? '') : '') + text });
        return '';
      case 'chmod':
        report('touched');
        this.#update(real, entry, { mode: 0o755 });
        return '';
      case 'mkdir':
        report(entry ? 'found' : 'written');
        if (!entry) this.files.put(real, 'DIR');
        return (entry?.type ?? 'directory') === 'directory' ? '' : undefined;
      case 'ln':
        if (entry) return void report('found');
        report('written');
        this.files.put(real, `-> ${command.other}`);
        this.#ownLinks.add(this.files.entries.get(real) as ModelEntry);
        return '';
      case 'rm':
        return this.#remove(real, place);
      case 'mv':
        return this.#move(real, place, this.#find(command.other, false, true));
    }
  }

  #update(real: string, entry: ModelEntry | undefined, changes: Partial<ModelEntry>): void {
    this.files.put(real, { text: '', ...entry, ...changes });
    const firstName = entry && this.#firstNames.get(entry);
    if (firstName) this.#firstNames.set(this.files.entries.get(real) as ModelEntry, firstName);
  }

  #remove(real: string, { entry, report }: Place): string {
    if (entry?.type === 'directory') {
      report('listed');
      for (const name of this.files.namesIn(real))
        this.#remove(`${real}/${name}`, this.#find(`${real}/${name}`, false, false));
    }
    report('removed');
    this.files.remove(real);
    return '';
  }

  #move(from: string, source: Place, target: Place): string | undefined {
    const to = target.real;
    const isBlocked = target.entry && [source, target].some(({ entry }) => entry?.type === 'directory');
    if (to === undefined || isBlocked || `${to}/`.startsWith(`${from}/`)) {
      source.report('found');
      if (to !== undefined) target.report('found');
      return undefined;
    }
    source.report('read');
    source.report('removed');
    target.report('written', true);
    this.#firstNames.set(source.entry as ModelEntry, this.#tracedName(from));
    const moved = this.files
      .within(from)
      .map((path) => [path, this.files.entries.get(path) as ModelEntry] as const);
    this.files.remove(from);
    for (const [path, entry] of moved) {
      // A host tells a moved entry by its inode.
      entry.version = -Math.abs(entry.version);
      this.files.entries.set(to + path.slice(from.length), entry);
    }
    return '';
  }

  /** This is written apart from the walk that it tests. */
  #find(path: string, followsLink: boolean, creates: boolean): Place {
    const spelled = path.startsWith('/') ? path : `${this.workDir}/${path}`;
    const left = spelled.split('/').filter(Boolean);
    const links: string[] = [];
    const passed: string[] = [];
    let isRespelled = false;
    let at = '/';
    const place = (real: string, isWhole: boolean): Place => {
      const report = (kind: Access['kind'], byRename?: boolean): void => {
        if (isRespelled) for (const each of [...links, ...passed]) this.#report('found', each, false);
        this.#report(kind, isRespelled ? this.#tracedName(real) : spelled, followsLink, byRename);
      };
      return { real: isWhole ? real : undefined, entry: this.files.entries.get(real), report };
    };
    for (let name = left.shift(); name !== undefined; name = left.shift()) {
      if (name === '..') passed.push(this.#tracedName(at));
      const next = name === '..' ? parentOf(at) : childPath(at, name);
      const entry = this.files.entries.get(next);
      isRespelled ||= entry !== undefined && (this.#firstNames.has(entry) || this.#ownLinks.has(entry));
      if (entry?.type === 'link' && (left.length > 0 || followsLink) && links.length < 40) {
        links.push(this.#tracedName(next));
        if (entry.text.startsWith('/')) at = '/';
        left.unshift(...entry.text.split('/').filter(Boolean));
      } else if (left.length > 0 ? entry?.type === 'directory' : entry?.type !== 'link' || !followsLink)
        at = next;
      else {
        if (entry || isRespelled || !creates) place(next, false).report(entry ? 'found' : 'missed');
        else this.#reportFailedCreation(spelled, links, next);
        return place(next, false);
      }
    }
    return place(at, true);
  }

  #reportFailedCreation(spelled: string, links: string[], gap: string): void {
    for (const link of links) this.#report('found', link, false);
    this.#report('missed', links.length > 0 ? gap : parentOf(spelled), true);
  }

  #tracedName(real: string): string {
    if (real === '/') return real;
    const entry = this.files.entries.get(real);
    const firstName = entry && this.#firstNames.get(entry);
    return firstName ?? childPath(this.#tracedName(parentOf(real)), real.slice(real.lastIndexOf('/') + 1));
  }

  #report(kind: Access['kind'], path: string, followsLink: boolean, byRename?: boolean): void {
    const key = `${kind} ${byRename} ${followsLink} ${path}`;
    if (!this.#accesses.has(key)) this.#accesses.set(key, { kind, path, followsLink, byRename });
  }
}
