import { basename, dirname, posix } from 'node:path';
import {
  childPath,
  companionsOf,
  isCode,
  isWithin,
  type Listing,
  type Priority,
  type SnapshotEntry,
  type Wanted,
} from '@intertie/core';
import { globMatcher, mountPathProblem, withParents } from '@intertie/protocol';
import { partition, sortBy, uniq } from 'es-toolkit';
import { isDirectory } from '../../environments/local-files.ts';
import { isInSystem } from '../../files/paths.ts';
import { PathResolver } from '../../trees/path-resolver.ts';
import type { DiskRules } from '../allow/disk-rules.ts';
import { type Inspection, inspectSoftware } from './inspection.ts';
import { pause } from './pause.ts';
import { listSoftware } from './software-listing.ts';
import type { SoftwareFinder } from './software-tops.ts';
import type { View } from './view.ts';

/** These are large or private, and few jobs read them, so they are sent only when something leads into them. */
const SELDOM_READ = /\/(\.git|\.hg|\.svn|__pycache__|\.ipynb_checkpoints|\.cache|node_modules)$/;
const JOB_LOG = /\/slurm-[\d_]+\.out$/;
const SYSTEM_LINK = /^\/(s?bin|lib(x?32|64|exec)?)$/;
const MAX_GLOB_MATCHES = 10_000;

/** Puts wanted paths into a view, or mounts the software that they belong to, as far as the rules permit. */
export class Selection {
  readonly software = new Map<string, { listing: Listing; inspection: Inspection }>();
  /** The allowed directories and exported trees of which something other than software is shown. */
  readonly places = new Map<string, { isAllowed: boolean }>();
  /** The links on the way to what is shown. */
  readonly links = new Set<string>();
  /** What software has been found to lead to. The caller takes these, and adds them in their turn. */
  readonly leads: Wanted[] = [];
  readonly #resolver = new PathResolver();
  readonly rules: DiskRules;
  readonly #refusedSoftware = new Set<string>();
  readonly #filled = new Set<string>();

  constructor(
    readonly view: View,
    private readonly finder: SoftwareFinder,
  ) {
    this.rules = view.reader.rules;
  }

  /** Returns the real path, if that is a file which is sent. */
  async add({ path, priority, use }: Wanted): Promise<string | undefined> {
    await pause();
    if (!this.#resolver.resolve(path)) return void (await this.#addAbsent(path, priority, use));
    const real = await this.#reach(path, priority);
    if (real === undefined) return undefined;
    const tops = use === 'whole' ? [] : this.finder.topsAround(real);
    // A tree that shows only part of the system would hide the rest.
    const isWhole = use === 'whole' || (isInSystem(real) && (use === 'read' || !isDirectory(real)));
    if (tops.length > 0 || isWhole) {
      if (use === 'exists') return undefined;
      for (const top of tops.length > 0 ? tops : [real]) await this.#mount(top, priority, use === 'whole');
      const entry = this.entryInSoftware(real);
      if (entry) return entry.type === 'file' && entry.isComplete ? real : undefined;
      if (priority !== 'needed') return undefined;
    }
    const entry = isInSystem(real) ? undefined : await this.#show(real);
    if (!entry || use === 'exists') return undefined;
    if (entry.type === 'directory') return void (await this.#addDirectory(real, priority, use));
    const isSent = this.view.send(real, entry, priority);
    if (use === 'read') await this.#addCompanions(path, priority);
    return isSent ? real : undefined;
  }

  /** Shows a directory that every copy needs, whether or not it is allowed. Returns its real path. */
  async showRoute(path: string): Promise<string | undefined> {
    const resolved = this.#resolver.resolve(path);
    if (!resolved || (await this.view.show(resolved.real))?.type !== 'directory') return undefined;
    await this.#showLinks(resolved.links);
    return resolved.real;
  }

  /** The paths that an absolute glob matches. It looks only in directories that may be listed, and shows those. */
  async expand(glob: string): Promise<string[]> {
    let paths = ['/'];
    for (const part of glob.split('/').filter(Boolean)) {
      const [matches, next] = [globMatcher(part), [] as string[]];
      const isWild = /[*?[]/.test(part.replace(/\\./gs, ''));
      for (const dir of paths) {
        if (!isWild) next.push(childPath(dir, part.replace(/\\(.)/gs, '$1')));
        else if (next.length < MAX_GLOB_MATCHES)
          for (const name of await this.#namesIn(dir))
            if (matches(name) && (part.startsWith('.') || !name.startsWith('.')))
              next.push(childPath(dir, name));
      }
      paths = next;
    }
    return paths.filter((path) => this.#resolver.resolve(path));
  }

  /** The real path, if it may leave. The links on the way to it are then shown. */
  async #reach(path: string, priority: Priority): Promise<string | undefined> {
    const resolved = this.#resolver.resolve(path);
    const kinds = resolved?.links.map((link) => this.rules.whyNotSent(link, this.view.sites)?.kind) ?? [];
    if (!resolved || kinds.some((kind) => kind && kind !== 'not-allowed')) return undefined;
    const { real, links } = resolved;
    if (links.some((link) => mountPathProblem(link))) return undefined;
    const isAdmitted = this.view.admit(real, priority);
    // With ".." a path can pass any link and come back, and that link is no part of the way.
    const direct = this.#resolver.resolve(posix.normalize(path));
    const isOnTheWay = (link: string): boolean =>
      isAdmitted && direct?.real === real && direct.links.includes(link);
    await this.#showLinks(
      links.filter((link, at) => (kinds[at] ? isOnTheWay(link) : this.view.admit(link, priority))),
    );
    return isAdmitted ? real : undefined;
  }

  async #showLinks(links: string[]): Promise<void> {
    for (const link of links)
      if (!SYSTEM_LINK.test(link) && (await this.view.show(link))?.type === 'link') this.links.add(link);
  }

  #show(real: string): Promise<SnapshotEntry | undefined> {
    const place = this.rules.placeOf(real);
    if (place) this.places.set(place.top, place);
    return this.view.show(real);
  }

  /** It may be an output, whose directory must be there, or the common start of several names, as for bowtie2. */
  async #addAbsent(path: string, priority: Priority, use: Wanted['use']): Promise<void> {
    let dir = dirname(path);
    while (!this.#resolver.resolve(dir)) dir = dirname(dir);
    if (this.rules.placeOf(this.#resolver.resolve(dir)?.real ?? '')?.isAllowed)
      await this.add({ path: dir, priority, use: 'exists' });
    if (use === 'read' && dir === dirname(path)) await this.#addCompanions(path, 'likely');
  }

  async #addCompanions(path: string, priority: Priority): Promise<void> {
    const [dir, name] = [dirname(path), basename(path)];
    for (const other of companionsOf(name, await this.#namesIn(dir)))
      await this.add({ path: childPath(dir, other), priority, use: 'open' });
  }

  async #namesIn(dir: string): Promise<string[]> {
    const real = await this.#reach(dir, 'likely');
    if (real === undefined) return this.#namesTowardsPlaces(dir);
    if (isInSystem(real) || this.finder.topsAround(real).length > 0) return [];
    await this.#show(real);
    return [...(await this.view.list(real, 'likely')).keys()];
  }

  /** A glob such as ~/R/*.lib may pass through a directory that may not be listed. */
  #namesTowardsPlaces(dir: string): string[] {
    const real = this.#resolver.resolve(dir)?.real;
    const { allowed, exported } = this.rules.rules;
    const tops = [...allowed.map(({ path }) => path), ...exported].flatMap(withParents);
    return uniq(tops.filter((top) => dirname(top) === real).map((top) => basename(top)));
  }

  async #addDirectory(real: string, priority: Priority, use: Wanted['use']): Promise<void> {
    await this.view.list(real, priority);
    // A directory of a site's software that is no package may hold all of its packages.
    const isOwn = this.rules.placeOf(real)?.isAllowed;
    if (use === 'open' || !(isOwn || (use === 'read' && priority === 'needed'))) return;
    await this.#fill(real, use === 'search' || priority === 'nearby' ? 'nearby' : 'likely');
  }

  /** Lists the outermost directories first, and sends code and small files first. */
  async #fill(top: string, budget: Priority): Promise<void> {
    const queue = [top];
    const files: { path: string; entry: SnapshotEntry }[] = [];
    for (const dir of queue) {
      if (this.#filled.has(`${budget} ${dir}`) || this.finder.topsAt(dir).includes(dir)) continue;
      this.#filled.add(`${budget} ${dir}`);
      const [hidden, plain] = partition([...(await this.view.list(dir, budget))], ([name]) =>
        name.startsWith('.'),
      );
      for (const [name, entry] of [...plain, ...hidden]) {
        const path = childPath(dir, name);
        const isSoftware = this.finder.topsAt(dir).includes(path);
        if (SELDOM_READ.test(path) || JOB_LOG.test(path) || isSoftware) continue;
        if (entry.type === 'directory') queue.push(path);
        else if (entry.type === 'file') files.push({ path, entry });
        else this.leads.push({ path, priority: budget, use: 'search' });
      }
    }
    const ranked = sortBy(files, [({ path, entry }) => !isCode(path, entry), ({ entry }) => entry.bytes]);
    for (const { path, entry } of ranked) {
      this.view.send(path, entry, budget);
      await pause();
    }
  }

  entryInSoftware(real: string): SnapshotEntry | undefined {
    const around = [...this.software].filter(([top]) => isWithin(top, real));
    const [innermost] = sortBy(around, [([top]) => -top.length]);
    return innermost?.[1].listing.entryAt(real);
  }

  async #mount(top: string, priority: Priority, isFree: boolean): Promise<void> {
    const budget = this.view.budgets[priority];
    if (this.software.has(top) || this.#refusedSoftware.has(top) || this.entryInSoftware(top)?.isComplete)
      return;
    if ((!isFree && budget.softwareTrees === 0) || mountPathProblem(top) || !this.view.admit(top, priority))
      return;
    const listed = (await this.view.show(top)) && (await listSoftware(top, this.view, this.finder));
    if (!listed) return void this.#refusedSoftware.add(top);
    if (!isFree) budget.softwareTrees--;
    const { listing, links, settings } = listed;
    const inspection = await inspectSoftware(top, listing, this.view.reader.isVersioned(top));
    this.software.set(top, { listing, inspection });
    if (priority === 'nearby') return;
    const outside = inspection.libraryPaths.filter((path) => !isWithin(top, posix.normalize(path)));
    for (const path of [...links, ...outside]) this.leads.push({ path, priority, use: 'search' });
    for (const path of settings) this.leads.push({ path, priority, use: 'read' });
  }
}
