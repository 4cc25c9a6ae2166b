import { randomBytes } from 'node:crypto';
import type { IssuedUsers, ListedUser, Role, UserInfo, UsersRequest } from '@intertie/api';
import { UserError } from '@intertie/common';
import type { Users } from '@intertie/core';
import { firstProblem, LIMITS, nameSchema } from '@intertie/protocol';
import { ADMIN } from '../config/secrets.ts';
import type { Engine } from '../engine/engine.ts';
import type { JobReader } from '../store/job-reader.ts';
import { RequestError } from '../util/request-error.ts';

const TOKEN_BYTES = 32;

export class UserAccounts {
  constructor(
    private readonly engine: Engine,
    private readonly users: Users,
    private readonly reader: JobReader,
  ) {}

  list(): ListedUser[] {
    return this.users.all().map((user) => ({
      ...user,
      hasToken: this.users.hasToken(user.name),
      suspended: this.users.isSuspended(user.name),
      unixAccount: this.users.accountOf(user.name),
    }));
  }

  /** Either all the users get tokens or none does. Without `replace`, users who can already log in are skipped. */
  async issueTokens({ names, role, replace }: UsersRequest): Promise<IssuedUsers> {
    const { users } = this;
    for (const name of names) {
      checkName(name);
      if (!replace) await this.#refuseFormerOwner(name);
    }
    const skipped: string[] = [];
    const issued = await this.engine.request(() => {
      const tokens = new Map<string, string>();
      for (const name of new Set(names)) {
        if ((users.hasToken(name) || users.accountOf(name) === 'admitted') && !replace) skipped.push(name);
        else tokens.set(name, randomBytes(TOKEN_BYTES).toString('hex'));
      }
      return users.issue(tokens, role);
    });
    if (!issued)
      throw new UserError(`A site may have at most ${LIMITS.users} users, so none was added. Remove some.`);
    const suspended = issued.map(({ name }) => name).filter((name) => users.isSuspended(name));
    return { issued, skipped, suspended };
  }

  async setRole(name: string, role: Role): Promise<UserInfo> {
    if (await this.engine.request(() => this.users.setRole(name, role))) return { name, role };
    throw noSuchUser(name);
  }

  async setUnixAccount(name: string, isAdmitted: boolean): Promise<void> {
    checkName(name);
    if (!(await this.engine.request(() => this.users.setAccount(name, isAdmitted ? {} : 'refused'))))
      throw new UserError(`A site may have at most ${LIMITS.users} users. Remove some.`);
  }

  async remove(name: string): Promise<void> {
    if (!(await this.engine.request(() => this.users.remove(name)))) throw noSuchUser(name);
  }

  /** Jobs belong to a name, so a newcomer with a removed user's name could read that user's results. */
  async #refuseFormerOwner(name: string): Promise<void> {
    if (this.users.roleOf(name) !== undefined) return;
    if (!(await this.reader.hasJobsOf(name))) return;
    throw new UserError(
      `A removed user called ${name} still has jobs here, which the new token would open. For the same person, run \`intertie users add ${name} --replace\`. For another, choose another name, or remove those jobs. No user was added.`,
    );
  }
}

function checkName(name: string): void {
  const { error } = nameSchema.safeParse(name);
  if (error)
    throw new UserError(
      `${JSON.stringify(name)} cannot be a user's name, which ${firstProblem(error)}. No user was added.`,
    );
  if (name === ADMIN)
    throw new UserError(
      `${ADMIN} is the holder of the site's own token. Choose another name. No user was added.`,
    );
}

function noSuchUser(name: string): RequestError {
  return new RequestError(
    'not-found',
    `No user is called ${JSON.stringify(name)}. \`intertie users list\` shows them.`,
  );
}
