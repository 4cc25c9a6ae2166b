import type { SiteId } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { Member, Members } from '../membership/members.ts';
import type { User, Users } from '../membership/users.ts';
import type { Worker, Workers } from '../membership/workers.ts';
import type { Introductions } from './introductions.ts';
import type { Invitations } from './invitations.ts';

export interface Suspended {
  users: User[];
  partners: Member[];
  workers: Worker[];
}

/**
 * A site that has lost recent records cannot tell whose access it revoked in them. So it keeps its users, partners and
 * workers, but gives them no access until an administrator confirms them.
 */
export class Suspensions {
  constructor(
    private readonly context: Context,
    private readonly users: Users,
    private readonly members: Members,
    private readonly workers: Workers,
    private readonly invitations: Invitations,
    private readonly introductions: Introductions,
  ) {}

  /** Called at the first start after a restore, and when a running site finds that it was rolled back. */
  suspendAll({ except }: { except?: SiteId } = {}): void {
    const { context, users, members, workers, invitations, introductions } = this;
    for (const name of users.names()) users.suspend(name);
    for (const { id } of workers.all()) workers.suspend(id);
    for (const { site } of members.all()) {
      if (site === except || members.isSuspended(site)) continue;
      context.emit({ kind: 'hang-up', site });
      members.suspend(site);
    }
    // Any invitation may have been used or revoked in the lost records.
    invitations.revokeAll();
    // The introducers are suspended. Those that are confirmed will repeat their introductions.
    for (const { site } of introductions.candidates()) introductions.dismiss(site);
  }

  list(): Suspended {
    const { users, members, workers } = this;
    return {
      users: users.all().filter(({ name }) => users.isSuspended(name)),
      partners: members.all().filter(({ suspended }) => suspended),
      workers: workers.all().filter(({ suspended }) => suspended),
    };
  }

  confirm({ users = [], partners = [], workers = [] }: Partial<Suspended>): void {
    for (const { name } of users) this.users.confirm(name);
    for (const { id } of workers) this.workers.confirm(id);
    for (const { site } of partners) {
      // The suspended partner's link skipped the usual greetings, so force a new link that begins with them.
      this.context.emit({ kind: 'hang-up', site });
      this.members.confirm(site);
    }
  }
}
