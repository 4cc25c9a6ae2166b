import { randomBytes } from 'node:crypto';
import { Peer, type PeerOptions } from './peer.ts';
import type { Requirement } from './requirement.ts';
import { Breach, Unchecked } from './verdict.ts';
import { Waiter } from './waiter.ts';
import { askToJoin } from './wire/joining.ts';
import { Node } from './wire/node.ts';

export interface RunOptions extends PeerOptions {
  requirements: readonly Requirement[];
  /** How long the gateway may take over any one step. A longer lease than this is not waited out. */
  patienceMs: number;
  /** 32 bytes, from which the suite's key is made. By default it is new. */
  keySeed?: Uint8Array;
  /** Ends the run early. What is left is reported as not checked. */
  signal: AbortSignal;
  onCase?(requirement: Requirement): void;
}

export interface Result extends Pick<Requirement, 'id' | 'level' | 'title'> {
  verdict: 'passed' | 'failed' | 'not checked';
  /** What was seen, or why nothing was. Null for a pass. */
  detail: string | null;
  durationMs: number;
}

type Finding = Pick<Result, 'verdict' | 'detail'>;

/** The suite did not get in, so it has nothing to report. */
export class JoinError extends Error {
  override name = 'JoinError';
}

/** Joins the gateway, and returns a result for each requirement, in their order. */
export async function runSuite(options: RunOptions): Promise<Result[]> {
  const { requirements, invitation, signal } = options;
  const wait = new Waiter(options.patienceMs, signal);
  const node = await Node.start(options.keySeed ?? randomBytes(32), invitation, wait);
  try {
    const peer = new Peer(node, wait, options);
    await peer.listen();
    await join(peer);
    const results: Result[] = [];
    // Without a link, every later case would only wait out its time.
    let lostAt: string | undefined;
    const isReview = ({ kind }: Requirement): number => Number(kind === 'review');
    for (const requirement of requirements.toSorted((a, b) => isReview(a) - isReview(b))) {
      const { id, level, title } = requirement;
      const startMs = performance.now();
      const finding = await examine(peer, requirement, options, lostAt);
      if (finding.verdict === 'failed' && !peer.link.isUp) lostAt = id;
      const durationMs = Math.round(performance.now() - startMs);
      results[requirements.indexOf(requirement)] = { id, level, title, ...finding, durationMs };
    }
    // Hanging up could overtake the last releases.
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

async function examine(
  peer: Peer,
  requirement: Requirement,
  { signal, onCase }: RunOptions,
  lostAt: string | undefined,
): Promise<Finding> {
  if (requirement.kind === 'unchecked') return { verdict: 'not checked', detail: requirement.why };
  const interrupted: Finding = { verdict: 'not checked', detail: 'the run was interrupted' };
  if (signal.aborted) return interrupted;
  if (lostAt) return { verdict: 'not checked', detail: `there has been no link since ${lostAt}` };
  onCase?.(requirement);
  try {
    // Not `given`: a gateway with which no link can be had must not come out with no failure.
    await peer.link.bringUp();
    await requirement.check(peer);
    return { verdict: 'passed', detail: null };
  } catch (error) {
    if (signal.aborted) return interrupted;
    if (error instanceof Unchecked) return { verdict: 'not checked', detail: error.message };
    const detail = error instanceof Breach ? error.message : `the exchange broke off: ${messageOf(error)}`;
    return { verdict: 'failed', detail };
  } finally {
    await peer.tidyUp(signal.aborted);
  }
}

/** libp2p nests the errors of a dial. */
function messageOf(error: unknown): string {
  const { name, message, errors } = error as AggregateError;
  if (name === 'TimeoutError' || name === 'AbortError') return 'it does not answer in time';
  return errors?.[0] ? messageOf(errors[0]) : message;
}
