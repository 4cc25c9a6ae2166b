import {
  type EstimateInfo,
  type Explanation,
  type JobInfo,
  LOG_HEADER,
  type LogInfo,
  type ModularEstimateInfo,
  type Page,
  type TaskInfo,
  type TaskOutputs,
  type UserInfo,
  type WorkerInfo,
} from './replies.ts';
import type { JobRequest, ModularRequest, RerunRequest } from './requests.ts';
import type { InvitationInfo, InvitationRequest, PeerInfo } from './schemas/peers.ts';
import type { SiteInfo } from './schemas/site.ts';
import type { QuotaInfo, RemovalInfo, RemovalRequest } from './schemas/storage.ts';
import { type Endpoint, type Response, readJson, send } from './transport.ts';

interface Blob {
  hash: string;
  bytes: number;
}

type Query = Record<string, number | undefined>;

function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${value}`,
  );
  return pairs.length > 0 ? `${path}?${pairs.join('&')}` : path;
}

function jobPath(id: string): string {
  return `/jobs/${encodeURIComponent(id)}`;
}

/** A gateway's HTTP API. Calls throw ApiError when refused, and UnreachableError when not answered. */
export class Client {
  constructor(private readonly endpoint: () => Endpoint) {}

  site(): Promise<SiteInfo> {
    return this.#json('GET', '/site');
  }

  peers(): Promise<PeerInfo[]> {
    return this.#json('GET', '/peers');
  }

  invite(lifetimeMs: number, invitee?: InvitationRequest['invitee']): Promise<InvitationInfo> {
    return this.#json('POST', '/invitations', { lifetimeMs, invitee });
  }

  join(token: string): Promise<PeerInfo> {
    return this.#json('POST', '/peers', { token });
  }

  users(): Promise<UserInfo[]> {
    return this.#json('GET', '/users');
  }

  /** For a known user, replaces the token. */
  addUser(name: string): Promise<UserInfo> {
    return this.#json('PUT', `/users/${encodeURIComponent(name)}`, {});
  }

  async removeUser(name: string): Promise<void> {
    await this.#json('DELETE', `/users/${encodeURIComponent(name)}`);
  }

  workers(): Promise<WorkerInfo[]> {
    return this.#json('GET', '/workers');
  }

  async removeWorker(name: string): Promise<void> {
    await this.#json('DELETE', `/workers/${encodeURIComponent(name)}`);
  }

  /** Those of `blobs` that this user has yet to upload. All are kept for the submission that follows. */
  missing(blobs: Blob[], earlierBytes?: number): Promise<Blob[]> {
    return this.#json('POST', withQuery('/blobs/missing', { earlierBytes }), { blobs });
  }

  /** One's own, or everyone's for an administrator. */
  quotas(): Promise<QuotaInfo[]> {
    return this.#json('GET', '/quotas');
  }

  remove(removal: RemovalRequest): Promise<RemovalInfo> {
    return this.#json('POST', '/removals', removal);
  }

  /** A tar archive. */
  backup(files = true): Promise<Response> {
    return send(this.endpoint(), 'POST', '/backups', { json: { files } });
  }

  async upload({ hash, bytes }: Blob, content: AsyncIterable<Uint8Array>): Promise<void> {
    await readJson(await send(this.endpoint(), 'PUT', `/blobs/${hash}`, { bytes, content }));
  }

  /** Throws if the job would be refused whatever its files hold. Worth asking before a long upload. */
  async check(job: JobRequest): Promise<void> {
    await this.#json('POST', '/jobs/check', job);
  }

  /** Submits nothing, and needs only the sizes of the inputs to be true. */
  estimate(job: JobRequest): Promise<EstimateInfo> {
    return this.#json('POST', '/jobs/estimate', job);
  }

  /** Resolves only once the job is durable. */
  submit(job: JobRequest): Promise<JobInfo> {
    return this.#json('POST', '/jobs', job);
  }

  async checkModular(job: ModularRequest): Promise<void> {
    await this.#json('POST', '/modular-jobs/check', job);
  }

  estimateModular(job: ModularRequest): Promise<ModularEstimateInfo> {
    return this.#json('POST', '/modular-jobs/estimate', job);
  }

  /** Its id serves `job`, `tasks`, `cancel` and `rerun`. Outputs, logs and explanations go by its modules' ids. */
  submitModular(job: ModularRequest): Promise<JobInfo> {
    return this.#json('POST', '/modular-jobs', job);
  }

  /** Newest first. */
  jobs(limit?: number): Promise<JobInfo[]> {
    return this.#json('GET', withQuery('/jobs', { limit }));
  }

  /** Answers once the job has ended, or after `waitMs`. */
  job(id: string, waitMs?: number): Promise<JobInfo> {
    return this.#json('GET', withQuery(jobPath(id), { waitMs }));
  }

  cancel(id: string): Promise<JobInfo> {
    return this.#json('POST', `${jobPath(id)}/cancel`, {});
  }

  /** Adds to an interactive job's stdin, of which `offset` bytes have been sent. Safe to repeat. */
  async sendStdin(id: string, offset: number, bytes: Uint8Array, close = false): Promise<void> {
    await this.#json('POST', `${jobPath(id)}/stdin`, {
      offset,
      base64: Buffer.from(bytes).toString('base64'),
      close,
    });
  }

  rerun(id: string, changes: RerunRequest = {}): Promise<JobInfo> {
    return this.#json('POST', `${jobPath(id)}/rerun`, changes);
  }

  tasks(id: string, limit?: number): AsyncGenerator<TaskInfo[]> {
    return this.#pages(`${jobPath(id)}/tasks`, limit);
  }

  /** Of the tasks that have ended. */
  outputs(id: string): AsyncGenerator<TaskOutputs[]> {
    return this.#pages(`${jobPath(id)}/outputs`);
  }

  explain(id: string, index: number): Promise<Explanation> {
    return this.#json('GET', `${jobPath(id)}/tasks/${index}`);
  }

  download(id: string, index: number, hash: string): Promise<Response> {
    return send(this.endpoint(), 'GET', `${jobPath(id)}/tasks/${index}/files/${hash}`);
  }

  /** What `attempt` has printed from `offset` on. */
  async log(
    id: string,
    index: number,
    stream: 'stdout' | 'stderr',
    from: { attempt?: number; offset?: number } = {},
  ): Promise<LogInfo & { content: AsyncIterable<Uint8Array> }> {
    const content = await send(
      this.endpoint(),
      'GET',
      withQuery(`${jobPath(id)}/tasks/${index}/logs/${stream}`, from),
    );
    return { ...(JSON.parse(String(content.headers[LOG_HEADER])) as LogInfo), content };
  }

  async *#pages<Item>(path: string, limit?: number): AsyncGenerator<Item[]> {
    for (let from: number | null = 0; from !== null; ) {
      const page: Page<Item> = await this.#json('GET', withQuery(path, { from, limit }));
      yield page.items;
      from = page.next;
    }
  }

  async #json<Reply>(method: string, path: string, json?: unknown): Promise<Reply> {
    return readJson(await send(this.endpoint(), method, path, json === undefined ? undefined : { json }));
  }
}
