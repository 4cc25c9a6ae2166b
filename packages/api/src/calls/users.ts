import type { AuditPage, AuditQuery, UsageInfo, UsageQuery } from '../schemas/audit.ts';
import type { SignInCodeInfo } from '../schemas/dashboard.ts';
import type { ConfirmationRequest, SuspendedInfo } from '../schemas/suspensions.ts';
import type { IssuedUser, IssuedUsers, ListedUser, Role, UserInfo, UsersRequest } from '../schemas/users.ts';
import { withQuery } from './caller.ts';
import { SiteCalls } from './site.ts';

function userPath(name: string): string {
  return `/users/${encodeURIComponent(name)}`;
}

/** Who may use the site, and who has. All but `usage` and `signInCode` are for admins. */
export class UserCalls extends SiteCalls {
  users(): Promise<ListedUser[]> {
    return this.json('GET', '/users');
  }

  /** All or none. Users with a token are left as they are, unless `replace` is set. */
  addUsers(request: UsersRequest): Promise<IssuedUsers> {
    return this.json('POST', '/users', request);
  }

  /** For a known user, replaces the token. */
  addUser(name: string): Promise<IssuedUser> {
    return this.json('PUT', userPath(name), {});
  }

  setRole(name: string, role: Role): Promise<UserInfo> {
    return this.json('PATCH', userPath(name), { role });
  }

  async removeUser(name: string): Promise<void> {
    await this.json('DELETE', userPath(name));
  }

  /** The users, partners and workers that a restore or a roll-back has suspended. */
  suspended(): Promise<SuspendedInfo> {
    return this.json('GET', '/suspensions');
  }

  /** All or none. Returns those who were let back in. */
  confirm(request: ConfirmationRequest): Promise<SuspendedInfo> {
    return this.json('POST', '/suspensions/confirm', request);
  }

  /** Newest first. Pass a page's `next` as `from` for the one after it. */
  audit(query: AuditQuery = {}): Promise<AuditPage> {
    return this.json('GET', withQuery('/audit', query));
  }

  usage(query: UsageQuery = {}): Promise<UsageInfo[]> {
    return this.json('GET', withQuery('/usage', query));
  }

  /** A single-use code for a link that signs a browser in to the dashboard. */
  signInCode(): Promise<SignInCodeInfo> {
    return this.json('POST', '/dashboard/codes', {});
  }
}
