// Every call that the page makes. The daemon allows a dashboard session only these routes.

import type {
  ErrorReply,
  Explanation,
  JobInfo,
  LOG_HEADER,
  LoadInfo,
  LoadSpan,
  LogInfo,
  Page,
  PeerInfo,
  PredictionInfo,
  SessionInfo,
  SiteInfo,
  SlurmExplanation,
  SlurmJobInfo,
  TaskInfo,
  TaskSearch,
  TravelSummary,
  UsageTotals,
} from '@intertie/api';
import { sanitised } from './format.ts';
import type { Query } from './route.ts';
import { session } from './session.ts';

const TIMEOUT_MS = 20_000;
const SIGN_OUT_TIMEOUT_MS = 4_000;
/** The header's name is repeated here, because the page imports only types from the api package. */
const LOG_INFO: typeof LOG_HEADER = 'intertie-log';
/** What a proxy answers for a daemon that is down. */
const PROXY_STATUSES = [502, 503, 504];

/** The gateway answered with an error. Any other error means that it did not answer. */
export class ApiError extends Error {}

async function send(path: string, query: Query = {}, init: RequestInit = {}): Promise<Response> {
  // The URL is relative, so that a proxy may serve the page under any path.
  const url = new URL(`v1/${path}`, document.baseURI);
  for (const [name, value] of Object.entries(query))
    if (value !== undefined) url.searchParams.set(name, String(value));
  const { secret } = session.value;
  const response = await fetch(url, {
    headers: init.body ? { 'content-type': 'application/json' } : { authorization: `Session ${secret}` },
    cache: 'no-store',
    signal: AbortSignal.timeout(TIMEOUT_MS),
    ...init,
  });
  if (response.ok) return response;
  if (PROXY_STATUSES.includes(response.status)) throw new Error(response.statusText);
  if (response.status === 401 && !init.method && session.value.secret === secret)
    session.value = { notice: session.value.notice ?? 'Your session has ended.' };
  throw new ApiError((await read<ErrorReply>(response)).error);
}

async function read<Reply>(response: Response): Promise<Reply> {
  return JSON.parse(await response.text(), (_key, value) =>
    typeof value === 'string' ? sanitised(value) : value,
  );
}

async function get<Reply>(path: string, query?: Query): Promise<Reply> {
  return read(await send(path, query));
}

function jobPath(id: string): string {
  return `jobs/${encodeURIComponent(id)}`;
}

export const gateway = {
  async openSession(code: string): Promise<SessionInfo> {
    return read(await send('dashboard/session', {}, { method: 'POST', body: JSON.stringify({ code }) }));
  },

  async endSession(secret: string): Promise<void> {
    const headers = { authorization: `Session ${secret}` };
    const signal = AbortSignal.timeout(SIGN_OUT_TIMEOUT_MS);
    // With keepalive, the request outlives a tab that is closed at once.
    await send('dashboard/session', {}, { method: 'DELETE', headers, signal, keepalive: true });
  },

  site: () => get<SiteInfo>('site'),
  peers: () => get<PeerInfo[]>('peers'),
  usageTotals: () => get<UsageTotals>('usage-totals'),
  load: (span: LoadSpan) => get<LoadInfo>('load', { span }),
  /** The newest job comes first. */
  jobs: (limit: number, from?: number) => get<Page<JobInfo>>('jobs', { limit, from }),
  job: (id: string) => get<JobInfo>(jobPath(id)),
  tasks: (id: string, from: number, limit: number) =>
    get<Page<TaskInfo>>(`${jobPath(id)}/tasks`, { from, limit }),
  searchTasks: (id: string, search: TaskSearch) => get<Page<TaskInfo>>(`${jobPath(id)}/task-search`, search),
  explain: (id: string, index: string) =>
    get<Explanation>(`${jobPath(id)}/tasks/${encodeURIComponent(index)}`),
  slurmJobs: (limit: number) => get<SlurmJobInfo[]>('travel/jobs', { limit }),
  slurmJob: (id: string, user?: string) =>
    get<SlurmExplanation>(`travel/jobs/${encodeURIComponent(id)}`, { user }),
  travelSummary: () => get<TravelSummary>('travel/summary'),
  /** The predictions for one job, or else for the latest jobs. */
  predictions: (id?: string) =>
    get<PredictionInfo[]>(id === undefined ? 'predictions' : `${jobPath(id)}/predictions`),

  async log(
    id: string,
    index: number,
    stream: string,
    from: { attempt?: number; offset: number },
  ): Promise<LogInfo & { content: ReadableStream<Uint8Array> | null }> {
    const { headers, body } = await send(`${jobPath(id)}/tasks/${index}/logs/${stream}`, from);
    return { ...(JSON.parse(headers.get(LOG_INFO) ?? '') as LogInfo), content: body };
  },
};
