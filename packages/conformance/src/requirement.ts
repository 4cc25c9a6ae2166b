import type { Peer } from './peer.ts';

/** Resolves if the requirement is met, and otherwise throws Violation or NotChecked. */
export type Case = (peer: Peer) => Promise<void> | void;

/** docs/implementers/protocol.md has the full wording, under the same id. */
export type Requirement = { id: string; level: 'MUST' | 'SHOULD'; title: string } & (
  | { kind: 'case'; check: Case }
  /** A `last` case runs after the others, because it checks all that the gateway sent during them. */
  | { kind: 'last'; check: Case }
  | { kind: 'unchecked'; why: string }
);

export function tested(id: string, title: string, check: Case): Requirement {
  return { id, level: 'MUST', title, kind: 'case', check };
}

export function testedLast(id: string, title: string, check: Case): Requirement {
  return { id, level: 'MUST', title, kind: 'last', check };
}

export function unobservable(id: string, title: string, because: string): Requirement {
  return { id, level: 'MUST', title, kind: 'unchecked', why: `it cannot be seen on the wire: ${because}` };
}

export function recommended(id: string, title: string): Requirement {
  return { id, level: 'SHOULD', title, kind: 'unchecked', why: 'it is only advised' };
}
