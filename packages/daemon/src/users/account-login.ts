import { userInfo } from 'node:os';
import type { AccountSettings } from '@intertie/api';
import { MUNGE_PURPOSE, runMunge, UserError } from '@intertie/common';
import type { AccountRefusal, Users } from '@intertie/core';
import type { SiteBackend } from '@intertie/execution';
import { nameSchema } from '@intertie/protocol';
import pLimit from 'p-limit';
import type { Config } from '../config/schema.ts';
import { ADMIN } from '../config/secrets.ts';
import type { Engine } from '../engine/engine.ts';
import type { JobReader } from '../store/job-reader.ts';
import { RequestError } from '../util/request-error.ts';
import type { AccountTokens, UnixAccount } from './account-tokens.ts';

/** Anybody may ask, and each request starts a process. */
const DECODINGS = { atOnce: 4, waiting: 500 };

const REFUSALS: Record<AccountRefusal, (name: string) => string> = {
  refused: (name) => `The site's administrator has refused the account ${name}.`,
  suspended: (name) =>
    `${name} is suspended, because this site was restored from an earlier state. Ask the site's administrator to run \`intertie confirm\`.`,
  'name-taken': (name) =>
    `This site has had a user called ${name}, who may be somebody else. If that is you, ask the site's administrator to run \`intertie users admit ${name}\`.`,
  'too-many-users': () =>
    "This site has as many users as it can. Ask the site's administrator to remove some.",
};

/** Lets in the users of the gateway's own cluster by their Unix accounts. */
export class AccountLogin {
  readonly #limit = pLimit(DECODINGS.atOnce);

  constructor(
    private readonly config: Config,
    private readonly backend: SiteBackend,
    private readonly engine: Engine,
    private readonly users: Users,
    private readonly reader: JobReader,
    private readonly tokens: AccountTokens,
  ) {}

  /** What users' commands need to know. */
  async settings(): Promise<Omit<AccountSettings, 'secureUrl'>> {
    if (!this.config.api.unix_accounts)
      throw new RequestError(
        'forbidden',
        'This gateway does not know users by their Unix accounts. Its administrator can set api.unix_accounts = true in intertie.toml, or give you a token.',
      );
    const mungeSocket = this.config.api.munge_socket ?? (await this.backend.mungeSocket?.());
    return { uid: userInfo().uid, port: this.config.api.listen.port, mungeSocket };
  }

  async tokenFor(credential: string): Promise<string> {
    if (this.#limit.pendingCount > DECODINGS.waiting)
      throw new RequestError('too-many-streams', 'Too many logins are under way. Try again.');
    const account = await this.#limit(() => this.#decode(credential));
    const { name, uid } = account;
    if (name === ADMIN || !nameSchema.safeParse(name).success)
      throw new RequestError(
        'forbidden',
        `The account ${JSON.stringify(name)} cannot be a user's name here. Ask the site's administrator for a token.`,
      );
    if (this.users.isAccount(name, uid)) return this.tokens.issue(account);
    const ownsJobs = await this.reader.hasJobsOf(name);
    const refusal = await this.engine.request(() => this.users.enrolAccount(name, uid, ownsJobs));
    if (refusal) throw new RequestError('forbidden', REFUSALS[refusal](name));
    return this.tokens.issue(account);
  }

  async #decode(credential: string): Promise<UnixAccount> {
    const { mungeSocket } = await this.settings();
    const answer = await runMunge('unmunge', ['--keys=UID'], mungeSocket, credential).catch(({ message }) => {
      throw new RequestError(
        'unauthenticated',
        `The gateway's MUNGE did not accept your credential: ${message}. Use a machine of its cluster, or a token.`,
      );
    });
    // The payload is the caller's own text, so no part of this pattern may reach across a line into it.
    const [, name = '', uid, payload] = /^UID: +(.*) \((\d+)\)\n\n(.*)$/.exec(answer) ?? [];
    if (payload !== MUNGE_PURPOSE)
      throw new UserError('That credential was not made for a login to Intertie.');
    return { name, uid: Number(uid) };
  }
}
