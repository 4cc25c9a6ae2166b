import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const LAYOUT_FILE = 'testnet.json';

/** Both by the site's position. `ports` are those on which the sites listen for each other. */
export interface Layout {
  cpus: readonly number[];
  ports: readonly number[];
}

/** a to z, then aa to az. */
export function siteName(position: number): string {
  return (position < 26 ? '' : 'a') + String.fromCharCode(97 + (position % 26));
}

export function readLayout(testnetDir: string): Layout {
  return JSON.parse(readFileSync(join(testnetDir, LAYOUT_FILE), 'utf8'));
}

export function writeLayout(testnetDir: string, layout: Layout): void {
  writeFileSync(join(testnetDir, LAYOUT_FILE), `${JSON.stringify(layout)}\n`);
}
