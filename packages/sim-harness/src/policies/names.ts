export const POLICIES = {
  isolated: 'No sharing.',
  random: 'Each job goes to a site drawn at random.',
  'least-loaded': 'Each job goes to the site whose last advert showed the least requested work per CPU.',
  central: 'One broker sees every queue, and sends each job where it would start first.',
  hierarchical: 'A broker for each group of sites, with overflow to a parent.',
  race: 'Each job waits in every queue, and runs where it starts first.',
  'central-late': 'Jobs wait at home, and one broker that sees everything moves them into gaps.',
  intertie: "The gateways' own code, knowing only what their messages told them.",
} as const;

export type Policy = keyof typeof POLICIES;

/** The parts of a gateway that `sim run --without` can switch off, to show what each is worth. */
export const PARTS = [
  'prediction',
  'gossiped-estimates',
  'adaptation',
  'draw',
  'late-binding',
  'gossiped-ratings',
  'favours',
  'transfer-cost',
  'prefetch',
] as const;

export type Part = (typeof PARTS)[number];
