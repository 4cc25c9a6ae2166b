import { LIMITS, type SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { JobId } from '../context/numbering.ts';
import { foldCase } from '../context/rules.ts';
import type { Host } from '../handoff/host.ts';
import type { Origin } from '../handoff/origin.ts';
import type { TermsPublisher } from '../handoff/terms-publisher.ts';
import type { JobTable } from '../jobs/job-table.ts';
import type { Introductions } from '../joining/introductions.ts';
import type { Matchmaker } from '../matching/matchmaker.ts';
import type { Member, Members } from '../membership/members.ts';
import type { Reputation } from '../reputation/reputation.ts';
import type { Sharing } from '../sharing/sharing.ts';
import type { PeerTable } from '../sites/peer-table.ts';

export type AdminResult<Value> = ({ kind: 'done' } & Value) | { kind: 'refused'; reason: string };

function refused(reason: string): { kind: 'refused'; reason: string } {
  return { kind: 'refused', reason };
}

/** Approves, renames and removes partners. */
export class PartnerAdministration {
  constructor(
    private readonly context: Context,
    private readonly members: Members,
    private readonly introductions: Introductions,
    private readonly sharing: Sharing,
    private readonly peers: PeerTable,
    private readonly reputation: Reputation,
    private readonly terms: TermsPublisher,
    private readonly host: Host,
    private readonly origin: Origin,
    private readonly jobs: JobTable,
    private readonly matchmaker: Matchmaker,
    private readonly onChange: () => void,
  ) {}

  /** Admits an introduced site, or one that was removed. */
  approve(nameOrId: string, name?: string): AdminResult<{ member: Member }> {
    const { members } = this;
    const [member, waiting] = [this.#member(nameOrId), this.#nonMembers(nameOrId)];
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
        `No site called ${JSON.stringify(nameOrId)} waits. \`intertie peers pending\` lists those that do.`,
      );
    if (waiting.length > 1) return refused(ambiguity(waiting));
    if (!members.hasRoomFor(chosen.site))
      return refused(`This site has ${LIMITS.members} members, which is the limit. Remove one first.`);
    return this.#admit(chosen, name);
  }

  /** Admits the site whose invitation we have used. `name` is ours for it, if we chose one. */
  admitInviter(inviter: Member, name?: string): AdminResult<{ member: Member }> {
    if (name === undefined && this.sharing.wouldGainRights(inviter.site, inviter.name))
      return refused(
        `The inviter calls itself ${inviter.name}, a name that this site's rules mention. Join again with --name, to say what it is to be called.`,
      );
    return this.#admit(inviter, name);
  }

  rename(nameOrId: string, name: string): AdminResult<{ site: SiteId }> {
    const { members, sharing, context } = this;
    const site = members.holderOf(nameOrId) ?? this.#member(nameOrId)?.site;
    if (!site || site === context.settings.self) return refused(noSuchPartner(nameOrId));
    const taken = this.#nameProblem(name, site);
    if (taken) return refused(taken);
    const old = members.nameOf(site);
    if (members.get(site) && sharing.mentions(old) && !sharing.mentions(name))
      return refused(
        `The rules for ${old} would no longer bind it. Give ${name} the same in intertie.toml, and reload first.`,
      );
    members.rename(site, name);
    this.onChange();
    return { kind: 'done', site };
  }

  /**
   * Ends the partner's guests, and places our tasks there again. A site that still waits for approval can be removed
   * too, so that it is not introduced again. `stranded` lists the jobs that no remaining site can run.
   */
  remove(nameOrId: string): AdminResult<{ member: Member; stranded: JobId[] }> {
    const { members, introductions, peers, reputation, terms, host, origin, jobs, matchmaker } = this;
    const known = this.#member(nameOrId);
    const matches = known ? [known] : this.#nonMembers(nameOrId);
    const [match] = matches;
    if (!match) return refused(noSuchPartner(nameOrId));
    if (matches.length > 1) return refused(ambiguity(matches));
    const { site } = match;
    const member = members.remove(match);
    introductions.dismiss(site);
    introductions.forget(site);
    peers.forget(site);
    reputation.forgetRatingsBy(site);
    terms.revoke(site);
    host.removeOrigin(site);
    origin.onRemoved(site);
    this.onChange();
    const stranded = jobs.all().filter((job) => !matchmaker.fitsAnywhere(job.record, job.inputBytes));
    return { kind: 'done', member, stranded: stranded.map(({ record }) => record.partOf ?? record.id) };
  }

  #admit(
    { site, name: claimed, addresses }: Member,
    name: string | undefined,
  ): AdminResult<{ member: Member }> {
    const { members } = this;
    if (name === undefined) return { kind: 'done', member: members.admit(site, claimed, addresses) };
    const taken = this.#nameProblem(name, site);
    return taken ? refused(taken) : { kind: 'done', member: members.admitAs(site, name, addresses) };
  }

  #member(nameOrId: string): Member | undefined {
    return this.members.get(this.members.siteNamed(nameOrId) ?? (nameOrId as SiteId));
  }

  /** Finds introduced sites and former members, by id or by the name that they would have as members. */
  #nonMembers(nameOrId: string): Member[] {
    const { members, introductions } = this;
    return [...introductions.candidates(), ...members.former()].filter(
      ({ site, name }) => site === nameOrId || foldCase(members.nameFor(site, name)) === foldCase(nameOrId),
    );
  }

  #nameProblem(name: string, site: SiteId): string | undefined {
    const { members } = this;
    const holder = members.holderOf(name);
    if (holder === undefined || holder === site) return undefined;
    const holderAndAdvice = members.wasRemoved(holder)
      ? 'a removed site. Rename that one first, or choose'
      : 'another site. Choose';
    return `The name ${name} belongs to ${holderAndAdvice} another.`;
  }
}

function noSuchPartner(nameOrId: string): string {
  return `No partner is called ${JSON.stringify(nameOrId)}. \`intertie peers\` lists them.`;
}

function ambiguity(sites: readonly Member[]): string {
  const ids = sites.slice(0, 5).map(({ site }) => site);
  return `Several sites go by that name. Give the peer id of the one that you mean: ${ids.join(', ')}.`;
}
