import { randomBytes } from 'node:crypto';
import { Peer, type PeerOptions } from './peer.ts';
import type { Requirement } from './requirement.ts';
import { NotChecked, Violation } from './verdict.ts';
import { Waiter } from './waiter.ts';
import { askToJoin } from './wire/joining.ts';
import { Node } from './wire/node.ts';

export interface RunOptions extends PeerOptions {
  requirements: readonly Requirement[];
  /** How long the gateway may take for any one step. Cases that would wait for a longer lease are not checked. */
  timeoutMs: number;
  /** The 32 bytes from which the suite's key is made. By default they are random. */
  keySeed?: Uint8Array;
  /** Ends the run early. The remaining cases are reported as not checked. */
  signal: AbortSignal;
  onCase?(requirement: Requirement): void;
}

export interface Result extends Pick<Requirement, 'id' | 'level' | 'title'> {
  verdict: 'passed' | 'failed' | 'not checked';
  /** What the gateway did wrong, or why the case was not checked. Null for a pass. */
  detail: string | null;
  durationMs: number;
}

type Judgement = Pick<Result, 'verdict' | 'detail'>;

/** The suite could not join the gateway, so it has no results. */
export class JoinError extends Error {
  override name = 'JoinError';
}

/** Joins the gateway, and returns a result for each requirement, in their order. */
export async function runSuite(options: RunOptions): Promise<Result[]> {
  const { requirements, invitation, signal } = options;
  const wait = new Waiter(options.timeoutMs, signal);
  const node = await Node.start(options.keySeed ?? randomBytes(32), invitation, wait);
  try {
    const peer = new Peer(node, wait, options);
    await peer.listen();
    await join(peer);
    const results: Result[] = [];
    // Without a link, every later case would only time out.
    let linkLostAt: string | undefined;
    const isLast = ({ kind }: Requirement): number => Number(kind === 'last');
    for (const requirement of requirements.toSorted((a, b) => isLast(a) - isLast(b))) {
      const { id, level, title } = requirement;
      const startMs = performance.now();
      const judgement = await runCase(peer, requirement, options, linkLostAt);
      if (judgement.verdict === 'failed' && !peer.link.isUp) linkLostAt = id;
      const durationMs = Math.round(performance.now() - startMs);
      results[requirements.indexOf(requirement)] = { id, level, title, ...judgement, durationMs };
    }
    // Without this round trip, the connection could close before the gateway has read the last releases.
    if (peer.link.isUp) await peer.link.sync().catch(() => undefined);
    return results;
  } finally {
    await node.stop();
  }
}

async function join({ node, wait, options: { invitation } }: Peer): Promise<void> {
  const reply = await askToJoin(node, invitation.secret, wait).catch((error) => {
    throw new JoinError(
      `Cannot join the gateway at ${invitation.addresses.join(' or ')}: ${messageOf(error)}. Check that it runs, and that its port is open to this machine.`,
    );
  });
  if (reply.kind === 'refused')
    throw new JoinError(`The gateway refused: ${reply.reason}. Each run needs a new invitation.`);
}

async function runCase(
  peer: Peer,
  requirement: Requirement,
  { signal, onCase }: RunOptions,
  linkLostAt: string | undefined,
): Promise<Judgement> {
  if (requirement.kind === 'unchecked') return { verdict: 'not checked', detail: requirement.why };
  const interrupted: Judgement = { verdict: 'not checked', detail: 'the run was interrupted' };
  if (signal.aborted) return interrupted;
  if (linkLostAt) return { verdict: 'not checked', detail: `there has been no link since ${linkLostAt}` };
  onCase?.(requirement);
  try {
    // This is not wrapped in `given`, so that a gateway that accepts no link fails instead of going unchecked.
    await peer.link.ensureUp();
    await requirement.check(peer);
    return { verdict: 'passed', detail: null };
  } catch (error) {
    if (signal.aborted) return interrupted;
    if (error instanceof NotChecked) return { verdict: 'not checked', detail: error.message };
    const detail = error instanceof Violation ? error.message : `the exchange broke off: ${messageOf(error)}`;
    return { verdict: 'failed', detail };
  } finally {
    await peer.cleanUp(signal.aborted);
  }
}

/** libp2p wraps the errors of a dial in an AggregateError. */
function messageOf(error: unknown): string {
  const { name, message, errors } = error as AggregateError;
  if (name === 'TimeoutError' || name === 'AbortError') return 'it does not answer in time';
  return errors?.[0] ? messageOf(errors[0]) : message;
}
