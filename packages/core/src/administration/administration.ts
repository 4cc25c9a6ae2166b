import { LIMITS, type SiteId } from '@intertie/protocol';
import { folded, namesIn, type Rules } from '../config/rules.ts';
import type { Modules } from '../gateway/assembly.ts';
import type { JobId } from '../jobs/job.ts';
import type { DiskStatus } from '../local-scheduling/disk-space.ts';
import type { Member } from '../membership/members.ts';
import type { Drain } from '../sharing/sharing.ts';

export type AdminResult<Value> = ({ kind: 'done' } & Value) | { kind: 'refused'; reason: string };

function refused(reason: string): { kind: 'refused'; reason: string } {
  return { kind: 'refused', reason };
}

/** What an administrator does to a running gateway. A site is named by our name for it, or by its id. */
export class Administration {
  constructor(private readonly modules: Modules) {}

  /** Tasks that have been placed already are left to end. */
  applyRules(rules: Rules): void {
    const { sharing, introductions } = this.modules;
    const before = sharing.rules;
    sharing.setRules(rules);
    introductions.review(before.introduces);
    this.#spreadChange();
  }

  /** The names in the rules that are no member's: mistyped, or of sites yet to join. */
  unknownNames(): string[] {
    const { sharing, members } = this.modules;
    return namesIn(sharing.rules).filter((name) => !members.siteNamed(name));
  }

  /** Running tasks go on, unless `evict` ends the guests among them. Only `resume` loosens a drain. */
  drain(drain: Drain, evict = false): void {
    const { sharing, guests, host, home } = this.modules;
    sharing.setDrain(sharing.drain === 'all' ? 'all' : drain);
    for (const guest of guests.all()) {
      if (evict) host.evict(guest);
      else host.handBack(guest);
    }
    if (drain === 'all') home.withdrawQueued();
    this.#spreadChange();
  }

  resume(): void {
    this.modules.sharing.setDrain(undefined);
    this.#spreadChange();
  }

  /** A disk that is short of room drains the site until it has room again. */
  onDisk(status: DiskStatus): void {
    const { site, guests, host, home } = this.modules;
    if (!site.updateDisk(status)) return;
    if (status.level !== 'ok') for (const guest of guests.all()) host.handBack(guest);
    if (status.level === 'full') home.withdrawQueued();
    this.#spreadChange();
  }

  /** Admits an introduced site, or one that was removed. */
  approve(who: string, name?: string): AdminResult<{ member: Member }> {
    const { members } = this.modules;
    const [member, waiting] = [this.#member(who), this.#outsiders(who)];
    if (member && name !== undefined && name !== member.name)
      return refused(`${member.name} is a member already. \`intertie peers rename\` changes its name.`);
    if (member?.suspended)
      return refused(
        `${member.name} is a member, but suspended. \`intertie confirm --partners ${member.name}\` ends that.`,
      );
    if (member) return { kind: 'done', member };
    const [chosen] = waiting;
    if (!chosen)
      return refused(
        `No site called ${JSON.stringify(who)} waits. \`intertie peers pending\` lists those that do.`,
      );
    if (waiting.length > 1) return refused(ambiguity(waiting));
    if (!members.hasRoomFor(chosen.site))
      return refused(`This site has ${LIMITS.members} members, which is the limit. Remove one first.`);
    return this.#admit(chosen, name);
  }

  /** Admits the site whose invitation we have used. `name` is ours for it, if we chose one. */
  admitInviter(inviter: Member, name?: string): AdminResult<{ member: Member }> {
    if (name === undefined && this.modules.sharing.wouldGainRights(inviter.site, inviter.name))
      return refused(
        `The inviter calls itself ${inviter.name}, a name that this site's rules mention. Join again with --name, to say what it is to be called.`,
      );
    return this.#admit(inviter, name);
  }

  rename(who: string, name: string): AdminResult<{ site: SiteId }> {
    const { members, sharing, context } = this.modules;
    const site = members.holderOf(who) ?? this.#member(who)?.site;
    if (!site || site === context.settings.self) return refused(noSuchPartner(who));
    const taken = this.#nameProblem(name, site);
    if (taken) return refused(taken);
    const old = members.nameOf(site);
    if (members.get(site) && sharing.mentions(old) && !sharing.mentions(name))
      return refused(
        `The rules for ${old} would no longer bind it. Give ${name} the same in intertie.toml, and reload first.`,
      );
    members.rename(site, name);
    this.#spreadChange();
    return { kind: 'done', site };
  }

  /**
   * Its guests are ended, and our tasks there are placed again. A site that only waits for approval is
   * removed too, so that it is not introduced again. `stranded` are the jobs that now fit no site.
   */
  remove(who: string): AdminResult<{ member: Member; stranded: JobId[] }> {
    const { members, introductions, peers, reputation, terms, host, origin, jobs, matchmaker } = this.modules;
    const known = this.#member(who);
    const matches = known ? [known] : this.#outsiders(who);
    const [match] = matches;
    if (!match) return refused(noSuchPartner(who));
    if (matches.length > 1) return refused(ambiguity(matches));
    const { site } = match;
    const member = members.remove(match);
    introductions.dismiss(site);
    introductions.forget(site);
    peers.forget(site);
    reputation.forgetWordOf(site);
    terms.revoke(site);
    host.expel(site);
    origin.onRemoved(site);
    this.#spreadChange();
    const stranded = [...jobs.all()].filter((job) => !matchmaker.fitsAnywhere(job.record, job.inputBytes));
    return { kind: 'done', member, stranded: stranded.map(({ record }) => record.partOf ?? record.id) };
  }

  /** What a drain or a removal had asked of the back end may have been lost with the gateway. */
  finishInterrupted(): void {
    const { sharing, members, host, introductions } = this.modules;
    if (sharing.drain) this.drain(sharing.drain);
    for (const { site } of members.former()) host.expel(site);
    introductions.review(true);
  }

  #admit(
    { site, name: claimed, addresses }: Member,
    name: string | undefined,
  ): AdminResult<{ member: Member }> {
    const { members } = this.modules;
    if (name === undefined) return { kind: 'done', member: members.admit(site, claimed, addresses) };
    const taken = this.#nameProblem(name, site);
    return taken ? refused(taken) : { kind: 'done', member: members.admitAs(site, name, addresses) };
  }

  #member(who: string): Member | undefined {
    const { members } = this.modules;
    return members.get(members.siteNamed(who) ?? (who as SiteId));
  }

  /** Candidates and former members, by the name that they would have as members. */
  #outsiders(who: string): Member[] {
    const { members, introductions } = this.modules;
    return [...introductions.candidates(), ...members.former()].filter(
      ({ site, name }) => site === who || folded(members.nameFor(site, name)) === folded(who),
    );
  }

  #nameProblem(name: string, site: SiteId): string | undefined {
    const { members } = this.modules;
    const holder = members.holderOf(name);
    if (holder === undefined || holder === site) return undefined;
    const whose = members.wasRemoved(holder)
      ? 'a removed site. Rename that one first, or choose'
      : 'another site. Choose';
    return `The name ${name} belongs to ${whose} another.`;
  }

  #spreadChange(): void {
    const { terms, advertiser, placer } = this.modules;
    terms.review();
    advertiser.changed('advert');
    placer.reconsiderAll();
  }
}

function noSuchPartner(who: string): string {
  return `No partner is called ${JSON.stringify(who)}. \`intertie peers\` lists them.`;
}

function ambiguity(sites: readonly Member[]): string {
  const ids = sites.slice(0, 5).map(({ site }) => site);
  return `Several sites go by that name. Give the peer id of the one that you mean: ${ids.join(', ')}.`;
}
