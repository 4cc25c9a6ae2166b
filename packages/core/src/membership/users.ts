import { LIMITS } from '@intertie/protocol';
import type { Context } from '../context/context.ts';
import type { StoredMap } from '../context/stored-map.ts';
import { hashSecret } from './secrets.ts';

export type Role = 'user' | 'admin';

export interface UserRecord {
  /** Absent if the user has only a Unix account, or if a restore has revoked the token. */
  tokenHash?: string;
  role: Role;
  /** The token or the role may have been revoked in records that the site has lost. */
  suspended?: true;
  /** The Unix account of this name is this user. An administrator may say so before its uid is known. */
  account?: { uid?: number } | 'refused';
}

export type AccountRefusal = 'refused' | 'suspended' | 'name-taken' | 'too-many-users';

export interface User {
  name: string;
  role: Role;
}

/** The people who may submit jobs here, each known by a token or by a Unix account. */
export class Users {
  readonly #nameByHash = new Map<string, string>();

  constructor(
    private readonly context: Context,
    private readonly byName: StoredMap<UserRecord>,
  ) {
    for (const name of byName.keys()) this.#indexToken(name);
  }

  names(): string[] {
    return [...this.byName.keys()].sort();
  }

  all(): User[] {
    return this.names().map((name) => ({ name, role: this.roleOf(name) ?? 'user' }));
  }

  roleOf(name: string): Role | undefined {
    return this.byName.get(name)?.role;
  }

  hasToken(name: string): boolean {
    return this.byName.get(name)?.tokenHash !== undefined;
  }

  isSuspended(name: string): boolean {
    return this.byName.get(name)?.suspended === true;
  }

  /** The token's user. Undefined if the token is unknown or its user is suspended. */
  holderOf(token: string): string | undefined {
    const name = this.#nameByHash.get(hashSecret(token));
    return name !== undefined && this.isSuspended(name) ? undefined : name;
  }

  isSuspendedToken(token: string): boolean {
    const name = this.#nameByHash.get(hashSecret(token));
    return name !== undefined && this.isSuspended(name);
  }

  /**
   * Gives each name its token, or gives none if there would be too many users. A known user's old token
   * stops working, and their role stays unless one is given. A new token ends a suspension, unless that
   * would bring back an admin's role that nobody has confirmed.
   */
  issue(tokens: Map<string, string>, role?: Role): (User & { token: string })[] | undefined {
    const newcomers = [...tokens.keys()].filter((name) => !this.byName.has(name));
    if (this.byName.size + newcomers.length > LIMITS.users) return undefined;
    return [...tokens].map(([name, token]) => {
      const known = this.byName.get(name);
      const user: UserRecord = {
        tokenHash: hashSecret(token),
        role: role ?? known?.role ?? 'user',
        account: known?.account,
      };
      if (role === undefined && known?.role === 'admin') user.suspended = known.suspended;
      this.#store(name, user);
      return { name, role: user.role, token };
    });
  }

  accountOf(name: string): 'admitted' | 'refused' | undefined {
    const account = this.byName.get(name)?.account;
    return typeof account === 'object' ? 'admitted' : account;
  }

  /** Whether the Unix account is the user of its name, and may act now. */
  isAccount(name: string, uid: number): boolean {
    const { account, suspended } = this.byName.get(name) ?? {};
    return typeof account === 'object' && account.uid === uid && !suspended;
  }

  /** Makes a Unix account the user of its name. Jobs belong to a name, so it must not be somebody else's. */
  enrolAccount(name: string, uid: number, ownsJobs: boolean): AccountRefusal | undefined {
    const user = this.byName.get(name);
    if (user?.account === 'refused') return 'refused';
    if (user?.suspended) return 'suspended';
    const isTaken = user ? !user.account || (user.account.uid ?? uid) !== uid : ownsJobs;
    if (isTaken) return 'name-taken';
    return this.isAccount(name, uid) || this.setAccount(name, { uid }) ? undefined : 'too-many-users';
  }

  /** Adds the user if need be. Returns false if there would be too many. */
  setAccount(name: string, account: UserRecord['account']): boolean {
    const user = this.byName.get(name);
    if (!user && this.byName.size >= LIMITS.users) return false;
    this.#store(name, { role: 'user', ...user, account });
    return true;
  }

  /** Returns false for an unknown user. */
  setRole(name: string, role: Role): boolean {
    const user = this.byName.get(name);
    if (user) this.#store(name, { ...user, role });
    return user !== undefined;
  }

  suspend(name: string): void {
    const user = this.byName.get(name);
    if (user) this.#store(name, { ...user, suspended: true });
  }

  confirm(name: string): void {
    const user = this.byName.get(name);
    if (user) this.#store(name, { ...user, suspended: undefined });
  }

  /** Returns false for an unknown user. A removed user's jobs continue. */
  remove(name: string): boolean {
    const user = this.byName.get(name);
    if (!user) return false;
    this.byName.delete(name);
    if (user.tokenHash) this.#nameByHash.delete(user.tokenHash);
    this.context.notify({ kind: 'user-changed', name });
    return true;
  }

  #store(name: string, user: UserRecord): void {
    this.remove(name);
    this.byName.set(name, user);
    this.#indexToken(name);
  }

  #indexToken(name: string): void {
    const tokenHash = this.byName.get(name)?.tokenHash;
    if (tokenHash) this.#nameByHash.set(tokenHash, name);
  }
}
