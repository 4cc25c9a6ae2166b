import type { GuestTable } from '../attempts/guest-table.ts';
import { namesIn, type Rules } from '../context/rules.ts';
import type { HomeAttempts } from '../handoff/home-attempts.ts';
import type { Host } from '../handoff/host.ts';
import type { Introductions } from '../joining/introductions.ts';
import type { DiskStatus } from '../local-scheduling/disk-space.ts';
import type { Members } from '../membership/members.ts';
import type { Drain, Sharing } from '../sharing/sharing.ts';
import type { HomeSite } from '../sites/home-site.ts';

/** Applies new rules to a running gateway, and drains it. */
export class Administration {
  constructor(
    private readonly members: Members,
    private readonly introductions: Introductions,
    private readonly sharing: Sharing,
    private readonly site: HomeSite,
    private readonly guests: GuestTable,
    private readonly host: Host,
    private readonly home: HomeAttempts,
    private readonly onChange: () => void,
  ) {}

  /** New rules affect only later placements. Tasks that are already placed run to their end, if they keep their tags. */
  applyRules(rules: Rules): void {
    const before = this.sharing.rules;
    this.sharing.setRules(rules);
    this.host.enforceTagRules();
    this.introductions.review(before.introduces);
    this.onChange();
  }

  /** Site names in the rules that match no member: typing mistakes, or sites that have not joined yet. */
  unknownNames(): string[] {
    return namesIn(this.sharing.rules).filter((name) => !this.members.siteNamed(name));
  }

  /** Running tasks continue, unless `evict` ends the guests among them. Only `resume` can weaken a drain. */
  drain(drain: Drain, evict = false): void {
    const { sharing, guests, host, home } = this;
    sharing.setDrain(sharing.drain === 'all' ? 'all' : drain);
    for (const guest of guests.all()) {
      if (evict) host.evict(guest);
      else host.handBack(guest);
    }
    if (drain === 'all') home.withdrawQueued();
    this.onChange();
  }

  resume(): void {
    this.sharing.setDrain(undefined);
    this.onChange();
  }

  /** A site whose disk is nearly full is drained until there is room again. */
  onDisk(status: DiskStatus): void {
    const { site, guests, host, home } = this;
    if (!site.updateDisk(status)) return;
    if (status.level !== 'ok') for (const guest of guests.all()) host.handBack(guest);
    if (status.level === 'full') home.withdrawQueued();
    this.onChange();
  }

  /** Repeats a drain, a removal or a change of rules after a restart, since the back end may not have heard of it. */
  finishInterrupted(): void {
    const { sharing, members, host, introductions } = this;
    if (sharing.drain) this.drain(sharing.drain);
    for (const { site } of members.former()) host.removeOrigin(site);
    host.enforceTagRules();
    introductions.review(true);
  }
}
