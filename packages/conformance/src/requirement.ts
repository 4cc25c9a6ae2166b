import type { Peer } from './peer.ts';

/** Resolves if the requirement is met, and otherwise throws Breach or Unchecked. */
export type Case = (peer: Peer) => Promise<void> | void;

/** docs/protocol.md has the full wording, under the same id. */
export type Requirement = { id: string; level: 'MUST' | 'SHOULD'; title: string } & (
  | { kind: 'case'; check: Case }
  /** Judged last, on all that the other cases have drawn from the gateway. */
  | { kind: 'review'; check: Case }
  | { kind: 'unchecked'; why: string }
);

export function tested(id: string, title: string, check: Case): Requirement {
  return { id, level: 'MUST', title, kind: 'case', check };
}

export function reviewed(id: string, title: string, check: Case): Requirement {
  return { id, level: 'MUST', title, kind: 'review', check };
}

export function unseen(id: string, title: string, because: string): Requirement {
  return { id, level: 'MUST', title, kind: 'unchecked', why: `it cannot be seen on the wire: ${because}` };
}

export function advised(id: string, title: string): Requirement {
  return { id, level: 'SHOULD', title, kind: 'unchecked', why: 'it is only advised' };
}
