// The sections of intertie.toml that become the core's rules.

import { duration, flag, listOf, parseDuration, setting, size } from '@intertie/common';
import { type Caps, DAY_MS, FORWARDING_MODES, HOUR_MS, type Rate, type Rules } from '@intertie/core';
import { LIMITS, nameSchema } from '@intertie/protocol';
import * as z from 'zod';

const { count, oneOf, parsed } = setting;

const PERIODS_MS = new Map([
  ...['s', 'sec', 'second'].map((word) => [word, 1_000] as const),
  ...['m', 'min', 'minute'].map((word) => [word, 60_000] as const),
  ...['h', 'hr', 'hour'].map((word) => [word, HOUR_MS] as const),
  ...['d', 'day'].map((word) => [word, DAY_MS] as const),
]);

function parseRate(text: string): Rate | undefined {
  const [, tasks, period = ''] =
    /^\s*([1-9]\d{0,8})\s*(?:\/|per)\s*((?:\d+\s*)?[a-z]+)\s*$/i.exec(text) ?? [];
  const perMs = PERIODS_MS.get(period.toLowerCase()) ?? parseDuration(period);
  return tasks && perMs ? { tasks: Number(tasks), perMs } : undefined;
}

const sites = listOf(
  z.string("must be a site's name, in quotes").pipe(nameSchema).meta({ form: "a site's name" }),
  LIMITS.members,
).optional();
const allowedSites = sites.meta({ defaultText: 'every member', example: ['physics', 'chemistry'] });
const mode = oneOf(FORWARDING_MODES).describe(
  'Whether jobs may leave this site: "always", "opt-in" (with --forward) or "never".',
);
const destinations = allowedSites.describe('Where jobs may go, if not to every member.');

const spoolCap = size.describe("The most that guests' inputs and uncollected results may take.");
const caps = z.strictObject({
  cpus: count(0, LIMITS.cpus)
    .optional()
    .meta({ description: 'The most CPUs that running and waiting guests may hold.', example: 64 }),
  time: duration(1_000)
    .optional()
    .meta({ description: 'The longest that one guest may run.', example: '12h' }),
  spool: spoolCap.optional(),
  rate: parsed(parseRate, 'a number of tasks per period, such as "500/h"')
    .optional()
    .meta({ description: 'How many guests are taken in a period.', example: '5000/h' }),
});

const peersSection = z.strictObject({
  admit: oneOf(['approved', 'introduced'])
    .default('approved')
    .describe(
      'Whether a site that a member introduces must be "approved", or is admitted when "introduced".',
    ),
  introduce: flag.default(true).describe('Whether to tell members of each other.'),
});

const guestsSection = z
  .strictObject({
    accept: flag.default(true).describe("Whether to run partners' tasks."),
    copies: flag.default(true).describe("Whether to run traced copies of partners' waiting Slurm jobs."),
    from: allowedSites.describe("Whose tasks to run, if not every member's."),
    except: sites.describe('Whose tasks not to run.'),
    keep_cpus: count(0, LIMITS.cpus).default(0).describe('CPUs that guests never hold.'),
    ...caps.shape,
    // `span_nodes` and `retention` cannot be reloaded, because other parts of the daemon copy them at its start.
    span_nodes: flag.default(false).meta({
      description:
        "Under a batch system, whether a guest's ranks may span nodes, which gives them the nodes' network.",
      reloadable: false,
    }),
    retention: duration(1_000).prefault('7d').meta({
      description:
        'How long uncollected results and unused inputs are kept. A guest whose origin is silent this long is stopped.',
      reloadable: false,
    }),
    each: caps
      .extend({ spool: spoolCap.prefault('500G') })
      .prefault({})
      .describe('Caps on the guests of each partner.'),
    peers: z
      .record(nameSchema, caps)
      .prefault({})
      .describe('Caps on the guests of one partner, which replace those on each partner key by key.'),
  })
  .describe("Which partners' tasks run here, and the caps on all of them together.");

const userForwarding = z.strictObject({ mode: mode.optional(), to: destinations });
const groupForwarding = userForwarding.extend({
  users: listOf(z.string("must be a user's name, in quotes").pipe(nameSchema), LIMITS.users).meta({
    description: 'The users in the group.',
    defaultText: 'required',
  }),
});

const forwardingSection = z.strictObject({
  mode: mode.default('always'),
  to: destinations,
  except: sites.describe('Where jobs may not go.'),
  users: z.record(nameSchema, userForwarding).prefault({}).describe('The rules for one user.'),
  groups: z.record(nameSchema, groupForwarding).prefault({}).describe('The rules for a group of users.'),
});

export const sharingSections = {
  peers: peersSection.prefault({}).meta({ reloadable: true }),
  guests: guestsSection.prefault({}).meta({ reloadable: true }),
  forwarding: forwardingSection.prefault({}).meta({ reloadable: true }),
};

type Sections = z.output<z.ZodObject<typeof sharingSections>> & {
  tickets: { users: Record<string, number>; default: number };
  travel: { enabled: boolean };
  tags: Record<string, { default?: boolean; partners?: string[] }>;
};

function capsOf({ cpus, time, spool, rate }: z.output<typeof caps>): Caps {
  return { cpus, timeMs: time, spoolBytes: spool, rate };
}

export function rulesOf({ peers, guests, forwarding, tags, tickets, travel }: Sections): Rules {
  return {
    admitsIntroduced: peers.admit === 'introduced',
    introduces: peers.introduce,
    guests: {
      accept: guests.accept,
      acceptsCopies: guests.copies,
      from: { only: guests.from, except: guests.except },
      keptCpus: guests.keep_cpus,
      overall: capsOf(guests),
      each: capsOf(guests.each),
      byPeer: new Map(Object.entries(guests.peers).map(([name, own]) => [name, capsOf(own)])),
    },
    forwarding: {
      mode: forwarding.mode,
      sendsCopies: travel.enabled,
      to: { only: forwarding.to, except: forwarding.except },
      users: new Map(Object.entries(forwarding.users)),
      groups: Object.values(forwarding.groups).map((group) => ({ ...group, users: new Set(group.users) })),
    },
    tags: {
      defaults: Object.keys(tags).filter((name) => tags[name]?.default),
      keptTo: new Map(
        Object.entries(tags).flatMap(([name, { partners }]) => (partners ? [[name, partners] as const] : [])),
      ),
    },
    tickets: { byUser: new Map(Object.entries(tickets.users)), usual: tickets.default },
  };
}
