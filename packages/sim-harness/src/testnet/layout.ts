import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const LAYOUT_FILE = 'testnet.json';

/** This file lies in each site's directory. A daemon loads the fault injection only if it finds the file. */
const MARKER_FILE = 'testnet-site';

/** Both lists are in the order of the sites. `ports` are those on which the sites listen for each other. */
export interface Layout {
  cpus: readonly number[];
  ports: readonly number[];
}

/** Sites are named a to z, and then aa to az. */
export function siteName(position: number): string {
  return (position < 26 ? '' : 'a') + String.fromCharCode(97 + (position % 26));
}

export function readLayout(testnetDir: string): Layout {
  return JSON.parse(readFileSync(join(testnetDir, LAYOUT_FILE), 'utf8'));
}

export function writeLayout(testnetDir: string, layout: Layout): void {
  writeFileSync(join(testnetDir, LAYOUT_FILE), `${JSON.stringify(layout)}\n`);
}

export function isTestnetSite(siteDir: string): boolean {
  return existsSync(join(siteDir, MARKER_FILE));
}

export function markAsTestnetSite(siteDir: string): void {
  const text = "While this file exists, the site's daemon applies the faults of the testnet around it.\n";
  writeFileSync(join(siteDir, MARKER_FILE), text);
}
