import { LIMITS, type SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import { foldCase } from '../context/rules.ts';
import type { StoredMap } from '../context/stored-map.ts';

export interface Member {
  site: SiteId;
  /** Our name for the site, which is unique here. */
  name: string;
  addresses: string[];
  /** Set if the member may have been removed in records that this site has lost. */
  suspended?: true;
  /** Sites that this member introduces are suspended too, until it has sent its full list once since its suspension. */
  introducesSuspended?: true;
}

export interface FormerMember extends Member {
  removedAt: number;
}

export function unusedName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let copy = 2; isTaken(name); copy++) name = `${wanted.slice(0, 56)}-${copy}`;
  return name;
}

/** The sites that this one works with, and where to dial them. */
export class Members {
  /** Rises whenever a site is admitted, removed, renamed, suspended or confirmed. */
  revision = 0;
  readonly #siteByName = new Map<string, SiteId>();
  #sites: SiteId[];
  #changed: Member[] = [];

  constructor(
    private readonly context: Context,
    private readonly current: StoredMap<Member>,
    /** Former members keep their names, so that no other site inherits the rules and history tied to a name. */
    private readonly removed: StoredMap<FormerMember>,
  ) {
    const { self, name } = context.settings;
    this.#sites = [self, ...this.all().map(({ site }) => site)];
    for (const each of [...this.former(), ...this.all(), { site: self, name }])
      this.#siteByName.set(foldCase(each.name), each.site);
  }

  /** This site, and then its members. */
  get sites(): readonly SiteId[] {
    return this.#sites;
  }

  get(site: SiteId): Member | undefined {
    return this.current.get(site);
  }

  all(): Member[] {
    return this.current.values();
  }

  former(): Member[] {
    return this.removed.values();
  }

  isSuspended(site: SiteId): boolean {
    return this.get(site)?.suspended === true;
  }

  wasRemoved(site: SiteId): boolean {
    return this.removed.has(site);
  }

  removedAt(site: SiteId): number | undefined {
    return this.removed.get(site)?.removedAt;
  }

  hasRoomFor(site: SiteId): boolean {
    return this.current.has(site) || this.current.size < LIMITS.members;
  }

  /** Finds this site, a member or a former member by name. */
  holderOf(name: string): SiteId | undefined {
    return this.#siteByName.get(foldCase(name));
  }

  /** Finds this site or a current member by name. */
  siteNamed(name: string): SiteId | undefined {
    const site = this.holderOf(name);
    return site && this.wasRemoved(site) ? undefined : site;
  }

  nameOf(site: SiteId): string {
    const { settings } = this.context;
    return site === settings.self ? settings.name : (this.#known(site)?.name ?? site);
  }

  /** A known site keeps its name. A new site gets `wanted`, with a suffix if that name is taken. */
  nameFor(site: SiteId, wanted: string): string {
    return this.#known(site)?.name ?? unusedName(wanted, (name) => this.holderOf(name) !== undefined);
  }

  admit(site: SiteId, wantedName: string, addresses: string[]): Member {
    const member = { ...this.get(site), site, name: this.nameFor(site, wantedName), addresses };
    if (!this.current.has(site)) this.#sites.push(site);
    if (this.removed.has(site)) this.removed.delete(site);
    this.#siteByName.set(foldCase(member.name), site);
    this.revision++;
    this.#save(member);
    return member;
  }

  /** Admits a site under a name that the administrator chose. A known site is renamed if the name is free. */
  admitAs(site: SiteId, name: string, addresses: string[]): Member {
    if (this.holderOf(name) === undefined) this.rename(site, name);
    return this.admit(site, name, addresses);
  }

  moved(site: SiteId, addresses: string[]): void {
    const member = this.get(site);
    if (member && addresses.join() !== member.addresses.join()) this.#save({ ...member, addresses });
  }

  suspend(site: SiteId): void {
    this.#change(site, { suspended: true, introducesSuspended: true });
  }

  confirm(site: SiteId): void {
    this.#change(site, { suspended: undefined });
  }

  trustIntroductions(site: SiteId): void {
    if (!this.isSuspended(site)) this.#change(site, { introducesSuspended: undefined });
  }

  /** A former member can be renamed too, which frees its name. `name` must be free. */
  rename(site: SiteId, name: string): void {
    const known = this.#known(site);
    if (!known) return;
    this.#siteByName.delete(foldCase(known.name));
    this.#siteByName.set(foldCase(name), site);
    this.revision++;
    const former = this.removed.get(site);
    if (former) this.removed.set(site, { ...former, name });
    else this.#save({ ...known, name });
  }

  /** The site need not be a member, so that it can be barred before it ever joins. */
  remove({ site, name, addresses }: Member): Member {
    const former = { site, name: this.nameFor(site, name), addresses, removedAt: this.context.now.wallMs };
    this.current.delete(site);
    this.#siteByName.set(foldCase(former.name), site);
    this.#sites = this.#sites.filter((other) => other !== site);
    this.revision++;
    this.removed.set(site, former);
    this.context.notify({ kind: 'member-changed', site });
    return former;
  }

  /** The members that have been admitted or have changed since the last call. */
  takeChanged(): readonly Member[] {
    const changed = this.#changed;
    if (changed.length > 0) this.#changed = [];
    return changed;
  }

  #known(site: SiteId): Member | undefined {
    return this.current.get(site) ?? this.removed.get(site);
  }

  #change(site: SiteId, changes: Partial<Member>): void {
    const member = this.get(site);
    if (!member) return;
    this.revision++;
    this.#save({ ...member, ...changes });
  }

  #save(member: Member): void {
    this.current.set(member.site, member);
    this.#changed.push(member);
    this.context.notify({ kind: 'member-changed', site: member.site });
  }
}
