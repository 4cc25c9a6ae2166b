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

const sites = listOf(z.string("must be a site's name, in quotes").pipe(nameSchema), LIMITS.members);
const mode = oneOf(FORWARDING_MODES);

const caps = {
  cpus: count(0, LIMITS.cpus).optional(),
  time: duration(1_000).optional(),
  spool: size.optional(),
  rate: parsed(parseRate, 'a number of tasks per period, such as "500/h"').optional(),
};
const userForwarding = { mode: mode.optional(), to: sites.optional() };

export const sharingSections = {
  peers: z
    .strictObject({
      admit: oneOf(['approved', 'introduced']).default('approved'),
      introduce: flag.default(true),
    })
    .prefault({}),
  guests: z
    .strictObject({
      accept: flag.default(true),
      from: sites.optional(),
      except: sites.optional(),
      keep_cpus: count(0, LIMITS.cpus).default(0),
      ...caps,
      each: z.strictObject({ ...caps, spool: size.prefault('500G') }).prefault({}),
      peers: z.record(nameSchema, z.strictObject(caps)).default({}),
      span_nodes: flag.default(false),
      retention: duration(1_000).prefault('7d'),
    })
    .prefault({}),
  forwarding: z
    .strictObject({
      mode: mode.default('always'),
      to: sites.optional(),
      except: sites.optional(),
      users: z.record(nameSchema, z.strictObject(userForwarding)).default({}),
      groups: z
        .record(
          nameSchema,
          z.strictObject({
            ...userForwarding,
            users: listOf(z.string("must be a user's name, in quotes").pipe(nameSchema), LIMITS.users),
          }),
        )
        .default({}),
    })
    .prefault({}),
};

type Sections = z.output<z.ZodObject<typeof sharingSections>> & {
  tickets: { users: Record<string, number>; default: number };
};

function capsOf({ cpus, time, spool, rate }: z.output<z.ZodObject<typeof caps>>): Caps {
  return { cpus, timeMs: time, spoolBytes: spool, rate };
}

export function rulesOf({ peers, guests, forwarding, tickets }: Sections): Rules {
  return {
    admitsIntroduced: peers.admit === 'introduced',
    introduces: peers.introduce,
    guests: {
      accept: guests.accept,
      from: { only: guests.from, except: guests.except },
      keptCpus: guests.keep_cpus,
      overall: capsOf(guests),
      each: capsOf(guests.each),
      byPeer: new Map(Object.entries(guests.peers).map(([name, own]) => [name, capsOf(own)])),
    },
    forwarding: {
      mode: forwarding.mode,
      to: { only: forwarding.to, except: forwarding.except },
      users: new Map(Object.entries(forwarding.users)),
      groups: Object.values(forwarding.groups).map((group) => ({ ...group, users: new Set(group.users) })),
    },
    tickets: { byUser: new Map(Object.entries(tickets.users)), usual: tickets.default },
  };
}
