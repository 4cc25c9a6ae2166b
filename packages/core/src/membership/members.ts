import { LIMITS, type SiteId } from '@intertie/protocol';
import type { Context } from '../driver/context.ts';
import type { OpenRecords } from '../driver/records.ts';

export interface Member {
  site: SiteId;
  /** Our alias for its key, unique here. */
  name: string;
  addresses: string[];
}

export function unusedName(wanted: string, isTaken: (name: string) => boolean): string {
  let name = wanted;
  for (let copy = 2; isTaken(name); copy++) name = `${wanted.slice(0, 56)}-${copy}`;
  return name;
}

/** The sites that this one works with, and where to dial them. */
export class Members {
  readonly #members: Map<string, Member>;
  readonly #sites: SiteId[];

  constructor(
    private readonly context: Context,
    stored: OpenRecords,
  ) {
    this.#members = stored.member;
    this.#sites = [context.settings.self, ...this.all().map(({ site }) => site)];
  }

  /** This site, and then its members. */
  get sites(): readonly SiteId[] {
    return this.#sites;
  }

  get(site: SiteId): Member | undefined {
    return this.#members.get(site);
  }

  all(): Member[] {
    return [...this.#members.values()];
  }

  hasRoomFor(site: SiteId): boolean {
    return this.#members.has(site) || this.#members.size < LIMITS.members;
  }

  /** Knows this site's own name too. */
  siteNamed(name: string): SiteId | undefined {
    const { settings } = this.context;
    return name === settings.name ? settings.self : this.all().find((member) => member.name === name)?.site;
  }

  nameOf(site: SiteId): string {
    const { settings } = this.context;
    return site === settings.self ? settings.name : (this.get(site)?.name ?? site);
  }

  /** A known site keeps its name. A new one never takes over another's. */
  admit(site: SiteId, wantedName: string, addresses: string[]): Member {
    const name =
      this.get(site)?.name ?? unusedName(wantedName, (taken) => this.siteNamed(taken) !== undefined);
    return this.#save({ site, name, addresses });
  }

  moved(site: SiteId, addresses: string[]): void {
    const member = this.get(site);
    const changed = addresses.length > 0 && addresses.join() !== member?.addresses.join();
    if (member && changed) this.#save({ ...member, addresses });
  }

  #save(member: Member): Member {
    if (!this.#members.has(member.site)) this.#sites.push(member.site);
    this.#members.set(member.site, member);
    this.context.put('member', member.site, member);
    this.context.notify({ kind: 'member-changed', site: member.site });
    return member;
  }
}
