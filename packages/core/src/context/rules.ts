/** A list of sites, by our names for them. */
export interface SiteList {
  /** If this is absent, the list includes every member. */
  only?: readonly string[];
  except?: readonly string[];
}

/** Limits on guests. An absent cap means no limit. */
export interface Caps {
  cpus?: number;
  /** The runtime of one task. */
  timeMs?: number;
  /** The size of the guests' inputs and uncollected results. */
  spoolBytes?: number;
  rate?: Rate;
}

export interface Rate {
  tasks: number;
  perMs: number;
}

export interface GuestRules {
  accept: boolean;
  /** If false, no traced copy of a partner's Slurm job runs here. */
  acceptsCopies: boolean;
  from: SiteList;
  /** CPUs that guests never get, so that the site's own users need not wait for guests to end. */
  keptCpus: number;
  overall: Caps;
  each: Caps;
  /** A cap that is set here replaces the same cap in `each`. */
  byPeer: ReadonlyMap<string, Caps>;
}

/** The modes are in order from the most permissive to the strictest. */
export const FORWARDING_MODES = ['always', 'opt-in', 'never'] as const;
export type ForwardingMode = (typeof FORWARDING_MODES)[number];

export interface UserForwarding {
  mode?: ForwardingMode;
  to?: readonly string[];
}

export interface ForwardingRules {
  mode: ForwardingMode;
  /** If false, no copy of a Slurm job leaves. */
  sendsCopies: boolean;
  /** The outer limit: no user's or group's list can add to it. */
  to: SiteList;
  users: ReadonlyMap<string, UserForwarding>;
  groups: readonly (UserForwarding & { users: ReadonlySet<string> })[];
}

export interface TagRules {
  /** The versions that a task gets when several of a tag's would do. */
  defaults: readonly string[];
  /** The tags that are kept to the site's own users and to these partners. */
  keptTo: ReadonlyMap<string, readonly string[]>;
}

/** What an administrator may change while the gateway runs. */
export interface Rules {
  /** If false, an introduced site waits for approval. */
  admitsIntroduced: boolean;
  introduces: boolean;
  guests: GuestRules;
  forwarding: ForwardingRules;
  tags: TagRules;
  /** Our users share partners' CPUs in proportion to these. */
  tickets: { byUser: ReadonlyMap<string, number>; usual: number };
}

/** The default rules: share everything with existing members, and neither introduce nor admit others. */
export const OPEN_RULES: Rules = {
  admitsIntroduced: false,
  introduces: false,
  guests: {
    accept: true,
    acceptsCopies: true,
    from: {},
    keptCpus: 0,
    overall: {},
    each: {},
    byPeer: new Map(),
  },
  forwarding: { mode: 'always', sendsCopies: true, to: {}, users: new Map(), groups: [] },
  tags: { defaults: [], keptTo: new Map() },
  tickets: { byUser: new Map(), usual: 1 },
};

/** Names that differ only in case count as the same name, since people would confuse them. */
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
export function namesIn({ guests, forwarding, tags }: Rules): string[] {
  const lists = [
    ...[guests.from, forwarding.to].flatMap(({ only, except }) => [only, except]),
    ...[...forwarding.users.values(), ...forwarding.groups].map(({ to }) => to),
    [...guests.byPeer.keys()],
    ...tags.keptTo.values(),
  ];
  return [...new Set(lists.flatMap((names) => names ?? []))];
}
