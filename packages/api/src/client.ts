import { HEARTBEAT_MS, LOG_HEADER, type Page, REPORTS_PER_REQUEST } from './constants.ts';
import type { AnyEndpoint } from './endpoint.ts';
import { eventStream } from './event-stream.ts';
import type * as Api from './schemas/index.ts';
import { type RequestOptions, type Response, readJson, send } from './transport.ts';

const PAGE_JOBS = 1_000;

export interface SubmitOptions {
  /** The key makes the call safe to repeat: the same key and request return the job that was first created. */
  idempotencyKey?: string;
}

/**
 * A gateway's HTTP API. Calls throw ApiError when refused, UnreachableError when not answered, and
 * UserError when the address or its certificate is not fit to be sent a token.
 */
export class Client {
  readonly #endpoint: () => AnyEndpoint;

  /** If `endpoint` is a function, it is called for each request, so the address and the token may change. */
  constructor(endpoint: AnyEndpoint | (() => AnyEndpoint)) {
    this.#endpoint = typeof endpoint === 'function' ? endpoint : () => endpoint;
  }

  get url(): string {
    return this.#endpoint().url;
  }

  // Submitting jobs, and following them.

  /** Throws if the job would be refused whatever its files contain. Call this before a long upload. */
  async check(job: Api.JobRequest): Promise<void> {
    await this.#json('POST', '/jobs/check', job);
  }

  /** Estimates when the job would end. The inputs need not be uploaded, but their sizes must be right. */
  estimate(job: Api.JobRequest): Promise<Api.EstimateInfo> {
    return this.#json('POST', '/jobs/estimate', job);
  }

  /** Resolves only once the job is durable. */
  submit(job: Api.JobRequest, options?: SubmitOptions): Promise<Api.SubmittedInfo> {
    return this.#submit('/jobs', job, options);
  }

  async checkModular(job: Api.ModularRequest): Promise<void> {
    await this.#json('POST', '/modular-jobs/check', job);
  }

  estimateModular(job: Api.ModularRequest): Promise<Api.ModularEstimateInfo> {
    return this.#json('POST', '/modular-jobs/estimate', job);
  }

  /**
   * The returned id works with `job`, `tasks`, `cancel` and `rerun`. Outputs, logs and explanations need a module's id.
   */
  submitModular(job: Api.ModularRequest, options?: SubmitOptions): Promise<Api.SubmittedInfo> {
    return this.#submit('/modular-jobs', job, options);
  }

  rerun(id: string, changes: Api.RerunRequest = {}, options?: SubmitOptions): Promise<Api.SubmittedInfo> {
    return this.#submit(route`/jobs/${id}/rerun`, changes, options);
  }

  /** Lists one page of jobs, newest first. */
  jobPage(query: Api.JobsQuery = {}): Promise<Page<Api.JobInfo>> {
    return this.#json('GET', withQuery('/jobs', query));
  }

  /** The newest jobs, read from as many pages as necessary. */
  async jobs(limit = 50, filter: Omit<Api.JobsQuery, 'limit'> = {}): Promise<Api.JobInfo[]> {
    const jobs: Api.JobInfo[] = [];
    for (let from: number | null | undefined = filter.from; from !== null && jobs.length < limit; ) {
      const page = await this.jobPage({ ...filter, from, limit: Math.min(PAGE_JOBS, limit - jobs.length) });
      jobs.push(...page.items);
      from = page.next;
    }
    return jobs;
  }

  /** Describes the job. With `waitMs`, the gateway first waits up to that long for the job to end. */
  job(id: string, waitMs?: number): Promise<Api.JobInfo> {
    return this.#json('GET', withQuery(route`/jobs/${id}`, { waitMs }));
  }

  cancel(id: string): Promise<Api.JobInfo> {
    return this.#json('POST', route`/jobs/${id}/cancel`, {});
  }

  tasks(id: string, limit?: number): AsyncGenerator<Api.TaskInfo[]> {
    return this.#pages(route`/jobs/${id}/tasks`, limit);
  }

  explain(id: string, index: number): Promise<Api.Explanation> {
    return this.#json('GET', route`/jobs/${id}/tasks/${index}`);
  }

  /**
   * Yields changes as they happen, until the loop is left or `signal` is aborted. A broken stream is opened
   * again for up to five minutes, and then starts with a `resync` event, as the first did.
   */
  events({ signal }: { signal?: AbortSignal } = {}): AsyncGenerator<Api.GatewayEvent> {
    return eventStream(() => this.#send('GET', '/events', { signal, silenceMs: 3 * HEARTBEAT_MS }), signal);
  }

  // Inputs, stdin, outputs and logs.

  /** Returns the blobs that this user has not uploaded yet. The others are kept for the submission that follows. */
  missing(blobs: Api.BlobInfo[], earlierBytes?: number): Promise<Api.BlobInfo[]> {
    return this.#json('POST', withQuery('/blobs/missing', { earlierBytes }), { blobs });
  }

  async upload(
    { hash, bytes }: Api.BlobInfo,
    content: AsyncIterable<Uint8Array> | Uint8Array[],
  ): Promise<void> {
    await readJson(await this.#send('PUT', `/blobs/${hash}`, { body: { bytes, content } }));
  }

  /** How many bytes of the file the gateway has from earlier calls of `resumeUpload`. */
  async uploadOffset({ hash, bytes }: Api.BlobInfo): Promise<number> {
    return (await this.#json<Api.OffsetInfo>('POST', `/blobs/${hash}/offset`, { bytes })).offset;
  }

  /** Uploads a file from the byte `offset` on. If this is interrupted, the gateway keeps what has arrived. */
  async resumeUpload(
    { hash, bytes }: Api.BlobInfo,
    offset: number,
    rest: AsyncIterable<Uint8Array>,
  ): Promise<void> {
    const body = { bytes: bytes - offset, content: rest };
    const sending = new AbortController();
    const path = withQuery(`/blobs/${hash}`, { offset });
    // The rest of a refused file would otherwise still be sent.
    await this.#send('PUT', path, { body, signal: sending.signal })
      .then(readJson)
      .catch((error) => {
        sending.abort();
        throw error;
      });
  }

  /** Uploads up to 256 files of up to 64 KiB each, in one request. */
  async uploadSmall(files: { hash: string; content: Uint8Array }[]): Promise<void> {
    const blobs = files.map(({ hash, content }) => ({
      hash,
      base64: Buffer.from(content).toString('base64'),
    }));
    await this.#json('POST', '/blobs', { blobs });
  }

  /** Stores the list of a tree's entries, and returns the name by which a job's `mounts` refer to it. */
  storeTree(entries: Api.TreeEntry[]): Promise<Api.TreeInfo> {
    return this.#json('POST', '/trees', { entries });
  }

  /** Returns the tree's manifest if this user has yet to upload that, and otherwise the files that are missing. */
  missingOfTree(tree: Api.TreeInfo): Promise<Api.BlobInfo[]> {
    return this.#json('POST', '/trees/missing', tree);
  }

  /** Adds to an interactive job's stdin, of which `offset` bytes have been sent. Safe to repeat. */
  async sendStdin(id: string, offset: number, bytes: Uint8Array, close = false): Promise<void> {
    const base64 = Buffer.from(bytes).toString('base64');
    await this.#json('POST', route`/jobs/${id}/stdin`, { offset, base64, close });
  }

  /** The files of the tasks that have ended, a page at a time. */
  outputs(id: string): AsyncGenerator<Api.TaskOutputs[]> {
    return this.#pages(route`/jobs/${id}/outputs`);
  }

  download(id: string, index: number, hash: string): Promise<Response> {
    return this.#send('GET', route`/jobs/${id}/tasks/${index}/files/${hash}`);
  }

  /** Downloads up to 256 outputs of up to 64 KiB each, and returns them in the order of `files`. */
  async downloadSmall(id: string, files: { index: number; hash: string }[]): Promise<Uint8Array[]> {
    const contents: string[] = await this.#json('POST', route`/jobs/${id}/files`, { files });
    return contents.map((base64) => Buffer.from(base64, 'base64'));
  }

  /** Streams what `attempt` has printed, from the byte `offset` on. */
  async log(
    id: string,
    index: number,
    stream: 'stdout' | 'stderr',
    from: { attempt?: number; offset?: number } = {},
  ): Promise<Api.LogInfo & { content: AsyncIterable<Uint8Array> }> {
    const content = await this.#send(
      'GET',
      withQuery(route`/jobs/${id}/tasks/${index}/logs/${stream}`, from),
    );
    return { ...(JSON.parse(String(content.headers[LOG_HEADER])) as Api.LogInfo), content };
  }

  /** Returns the caller's own quota, or every user's if the caller is an administrator. */
  quotas(): Promise<Api.QuotaInfo[]> {
    return this.#json('GET', '/quotas');
  }

  remove(removal: Api.RemovalRequest): Promise<Api.RemovalInfo> {
    return this.#json('POST', '/removals', removal);
  }

  /** Downloads a backup of the site, as a tar archive. */
  backup(files = true): Promise<Response> {
    return this.#send('POST', '/backups', { body: { json: { files } } });
  }

  // The site, its peers and its workers.

  site(): Promise<Api.SiteInfo> {
    return this.#json('GET', '/site');
  }

  /** What the jobs of `intertie sbatch` may take to partners, and the system that they must find there. */
  travelPolicy(): Promise<Api.TravelPolicy> {
    return this.#json('GET', '/travel/policy');
  }

  /** Says what has become of the caller's Slurm jobs, oldest news first, and renews the leases of their copies. */
  async reportTravel(reports: Api.TravelReport[]): Promise<void> {
    for (let at = 0; at < reports.length; at += REPORTS_PER_REQUEST)
      await this.#json('POST', '/travel/reports', { reports: reports.slice(at, at + REPORTS_PER_REQUEST) });
  }

  /** The newest jobs of `intertie sbatch`. */
  slurmJobs(query: { limit?: number; user?: string } = {}): Promise<Api.SlurmJobInfo[]> {
    return this.#json('GET', withQuery('/travel/jobs', query));
  }

  explainSlurmJob(
    slurmId: string,
    query: { task?: number; user?: string } = {},
  ): Promise<Api.SlurmExplanation> {
    return this.#json('GET', withQuery(route`/travel/jobs/${slurmId}`, query));
  }

  /** An administrator gets all users' figures, unless `user` names one. */
  travelSummary(user?: string): Promise<Api.TravelSummary> {
    return this.#json('GET', withQuery('/travel/summary', { user }));
  }

  systemImage(): Promise<Api.SystemImageStatus> {
    return this.#json('GET', '/travel/image');
  }

  /** Replaces the image of this site's system by a tree that the caller has uploaded. */
  publishSystemImage(image: Api.SystemImageRequest): Promise<Api.SystemImageStatus> {
    return this.#json('PUT', '/travel/image', image);
  }

  withdrawSystemImage(): Promise<Api.SystemImageStatus> {
    return this.#json('DELETE', '/travel/image');
  }

  peers(): Promise<Api.PeerInfo[]> {
    return this.#json('GET', '/peers');
  }

  invite(
    lifetimeMs: number,
    invitee?: Api.InvitationRequest['invitee'],
    name?: string,
  ): Promise<Api.InvitationInfo> {
    return this.#json('POST', '/invitations', { lifetimeMs, invitee, name });
  }

  revokeInvitations(): Promise<Api.RevocationInfo> {
    return this.#json('DELETE', '/invitations');
  }

  join(token: string, name?: string): Promise<Api.PeerInfo> {
    return this.#json('POST', '/peers', { token, name });
  }

  outsiders(): Promise<Api.OutsiderInfo[]> {
    return this.#json('GET', '/outsiders');
  }

  /** `peer` is a name or a peer id. */
  approvePeer(peer: string, name?: string): Promise<Api.MemberInfo> {
    return this.#json('POST', route`/peers/${peer}/approve`, { name });
  }

  renamePeer(peer: string, name: string): Promise<Api.MemberInfo> {
    return this.#json('PATCH', route`/peers/${peer}`, { name });
  }

  removePeer(peer: string): Promise<Api.PeerRemovalInfo> {
    return this.#json('DELETE', route`/peers/${peer}`);
  }

  reload(): Promise<Api.ReloadInfo> {
    return this.#json('POST', '/site/reload', {});
  }

  drain(request: Api.DrainRequest = {}): Promise<Api.DrainInfo> {
    return this.#json('PUT', '/site/drain', request);
  }

  /** Counts the tasks that a drain is still waiting for. */
  occupancy(): Promise<Api.DrainInfo> {
    return this.#json('GET', '/site/drain');
  }

  resume(): Promise<Api.DrainInfo> {
    return this.#json('DELETE', '/site/drain');
  }

  workers(): Promise<Api.WorkerInfo[]> {
    return this.#json('GET', '/workers');
  }

  async removeWorker(name: string): Promise<void> {
    await this.#json('DELETE', route`/workers/${name}`);
  }

  // Users and their usage. All but `usage` and `signInCode` are for administrators.

  users(): Promise<Api.ListedUser[]> {
    return this.#json('GET', '/users');
  }

  /** Adds all the users or none. Users who have a token are left as they are, unless `replace` is set. */
  addUsers(request: Api.UsersRequest): Promise<Api.IssuedUsers> {
    return this.#json('POST', '/users', request);
  }

  /** Adds a user or, if the user exists, replaces their token. */
  addUser(name: string): Promise<Api.IssuedUser> {
    return this.#json('PUT', route`/users/${name}`, {});
  }

  setRole(name: string, role: Api.Role): Promise<Api.UserInfo> {
    return this.#json('PATCH', route`/users/${name}`, { role });
  }

  /** Says that the Unix account of this name is this user, or that it may not log in. */
  async setUnixAccount(name: string, admitted: boolean): Promise<void> {
    await this.#json('PUT', route`/users/${name}/unix-account`, { admitted });
  }

  accountSettings(): Promise<Api.AccountSettings> {
    return this.#json('GET', '/unix-accounts');
  }

  /** Exchanges a MUNGE credential for a token of its Unix account, which lasts for a day. */
  async logInAccount(credential: string): Promise<string> {
    return (await this.#json<{ token: string }>('POST', '/unix-accounts/login', { credential })).token;
  }

  async removeUser(name: string): Promise<void> {
    await this.#json('DELETE', route`/users/${name}`);
  }

  /** The users, partners and workers that a restore or a roll-back has suspended. */
  suspended(): Promise<Api.SuspendedInfo> {
    return this.#json('GET', '/suspensions');
  }

  /** Ends all the named suspensions or none, and returns the users, partners and workers that were let back in. */
  confirm(request: Api.ConfirmationRequest): Promise<Api.SuspendedInfo> {
    return this.#json('POST', '/suspensions/confirm', request);
  }

  /** Lists audit entries, newest first. Pass a page's `next` as `from` to get the following page. */
  audit(query: Api.AuditQuery = {}): Promise<Api.AuditPage> {
    return this.#json('GET', withQuery('/audit', query));
  }

  usage(query: Api.UsageQuery = {}): Promise<Api.UsageInfo[]> {
    return this.#json('GET', withQuery('/usage', query));
  }

  /** Issues a single-use code for a link that signs a browser in to the dashboard. */
  signInCode(): Promise<Api.SignInCodeInfo> {
    return this.#json('POST', '/dashboard/codes', {});
  }

  #submit(
    path: string,
    request: unknown,
    { idempotencyKey: key }: SubmitOptions = {},
  ): Promise<Api.SubmittedInfo> {
    return this.#json('POST', path, request, key === undefined ? undefined : { 'idempotency-key': key });
  }

  async #send(method: string, path: string, options?: RequestOptions): Promise<Response> {
    return send(this.#endpoint(), method, path, options);
  }

  async #json<Reply>(
    method: string,
    path: string,
    json?: unknown,
    headers?: RequestOptions['headers'],
  ): Promise<Reply> {
    const body = json === undefined ? undefined : { json };
    return readJson(await this.#send(method, path, { body, headers }));
  }

  async *#pages<Item>(path: string, limit?: number): AsyncGenerator<Item[]> {
    for (let from: number | null = 0; from !== null; ) {
      const page: Page<Item> = await this.#json('GET', withQuery(path, { from, limit }));
      yield page.items;
      from = page.next;
    }
  }
}

/** A template tag that escapes each value as one part of a URL's path. */
function route(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

function withQuery(path: string, query: Record<string, string | number | undefined>): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${encodeURIComponent(value)}`,
  );
  return pairs.length > 0 ? `${path}?${pairs.join('&')}` : path;
}
