/** The names of some sites, or undefined for all of them. */
export type Sites = string[] | undefined;

export function commonSites(some: Sites, others: Sites): Sites {
  return some && others ? some.filter((site) => others.includes(site)) : (some ?? others);
}

export function includesSites(all: Sites, some: Sites): boolean {
  return all === undefined || (some?.every((site) => all.includes(site)) ?? false);
}
