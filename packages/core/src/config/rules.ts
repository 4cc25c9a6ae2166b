/** Sites, by our names for them. */
export interface SiteList {
  /** Every member, if absent. */
  only?: readonly string[];
  except?: readonly string[];
}

/** A cap that is absent does not bind. */
export interface Caps {
  cpus?: number;
  /** For one task. */
  timeMs?: number;
  /** For the inputs of the guests that are held, and for results not yet collected. */
  spoolBytes?: number;
  rate?: Rate;
}

export interface Rate {
  tasks: number;
  perMs: number;
}

export interface GuestRules {
  accept: boolean;
  from: SiteList;
  /** Guests never hold these, so that the site's own users need not wait for guests to end. */
  keptCpus: number;
  overall: Caps;
  each: Caps;
  /** Each cap that is set here stands in for that of `each`. */
  byPeer: ReadonlyMap<string, Caps>;
}

/** From the most generous to the strictest. */
export const FORWARDING_MODES = ['always', 'opt-in', 'never'] as const;
export type ForwardingMode = (typeof FORWARDING_MODES)[number];

export interface UserForwarding {
  mode?: ForwardingMode;
  to?: readonly string[];
}

export interface ForwardingRules {
  mode: ForwardingMode;
  /** No user or group goes beyond this. */
  to: SiteList;
  users: ReadonlyMap<string, UserForwarding>;
  groups: readonly (UserForwarding & { users: ReadonlySet<string> })[];
}

/** What an administrator may change while the gateway runs. */
export interface Rules {
  /** Otherwise an introduced site waits for approval. */
  admitsIntroduced: boolean;
  introduces: boolean;
  guests: GuestRules;
  forwarding: ForwardingRules;
  /** Our users share partners' CPUs in proportion to these. */
  tickets: { byUser: ReadonlyMap<string, number>; usual: number };
}

/** Shares everything with the members that it is given, and meets no others. */
export const OPEN_RULES: Rules = {
  admitsIntroduced: false,
  introduces: false,
  guests: { accept: true, from: {}, keptCpus: 0, overall: {}, each: {}, byPeer: new Map() },
  forwarding: { mode: 'always', to: {}, users: new Map(), groups: [] },
  tickets: { byUser: new Map(), usual: 1 },
};

/** Names that differ only in case are one name, since people take them for one. */
export function foldCase(name: string): string {
  return name.toLowerCase();
}

export function isAmong(names: readonly string[], name: string): boolean {
  return names.some((each) => foldCase(each) === foldCase(name));
}

export function isListed({ only, except }: SiteList, name: string): boolean {
  return (!only || isAmong(only, name)) && !(except && isAmong(except, name));
}

/** Every site's name that the rules mention. */
export function namesIn({ guests, forwarding }: Rules): string[] {
  const lists = [
    ...[guests.from, forwarding.to].flatMap(({ only, except }) => [only, except]),
    ...[...forwarding.users.values(), ...forwarding.groups].map(({ to }) => to),
    [...guests.byPeer.keys()],
  ];
  return [...new Set(lists.flatMap((names) => names ?? []))];
}
