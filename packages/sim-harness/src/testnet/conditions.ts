import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** Each change is appended as a line, so that commands given at once cannot undo each other. */
export const CONDITIONS_FILE = 'conditions.jsonl';

/** A link's conditions are the same in both directions. Under a silent cut nothing arrives and nothing is reset. */
export interface LinkConditions {
  cut: 'none' | 'silent' | 'reset';
  delayMs: number;
}

export interface SiteConditions {
  /** How far the site's wall clock is ahead. */
  skewMs: number;
  /** How many times as long the site's tasks take. */
  slowdown: number;
  /** The shares of its tasks that fail, and that succeed with wrong results. */
  failing: number;
  corrupting: number;
}

export const HEALTHY_LINK: LinkConditions = { cut: 'none', delayMs: 0 };
export const HEALTHY_SITE: SiteConditions = { skewMs: 0, slowdown: 1, failing: 0, corrupting: 0 };

export type Change =
  | { kind: 'site'; site: string; set: Partial<SiteConditions> }
  /** Applies to every link from one of `these` to one of `those`. */
  | { kind: 'links'; these: string[]; those: string[]; set: Partial<LinkConditions> };

function linkName(one: string, other: string): string {
  return [one, other].sort().join('-');
}

/** The faults that are in force at a testnet's sites and links. */
export class Conditions {
  readonly #sites = new Map<string, SiteConditions>();
  readonly #links = new Map<string, LinkConditions>();

  static read(testnetDir: string): Conditions {
    const conditions = new Conditions();
    for (const line of wholeLinesOf(join(testnetDir, CONDITIONS_FILE))) conditions.#apply(JSON.parse(line));
    return conditions;
  }

  static change(testnetDir: string, change: Change): void {
    appendFileSync(join(testnetDir, CONDITIONS_FILE), `${JSON.stringify(change)}\n`);
  }

  static clear(testnetDir: string): void {
    rmSync(join(testnetDir, CONDITIONS_FILE), { force: true });
  }

  site(name: string): SiteConditions {
    return this.#sites.get(name) ?? HEALTHY_SITE;
  }

  link(one: string, other: string): LinkConditions {
    return this.#links.get(linkName(one, other)) ?? HEALTHY_LINK;
  }

  #apply(change: Change): void {
    if (change.kind === 'site') {
      this.#sites.set(change.site, { ...this.site(change.site), ...change.set });
      return;
    }
    for (const one of change.these) {
      for (const other of change.those.filter((name) => name !== one))
        this.#links.set(linkName(one, other), { ...this.link(one, other), ...change.set });
    }
  }
}

function wholeLinesOf(path: string): string[] {
  try {
    return readFileSync(path, 'utf8').split('\n').slice(0, -1);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw error;
  }
}
