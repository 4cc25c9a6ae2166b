import type { NetworkSettings, SiteSettings } from './schema.ts';
import type { ReplayedJob, Skipped } from './usable-rows.ts';

export interface Site extends SiteSettings {
  cpus: number;
  jobs: ReplayedJob[];
}

export interface Scenario {
  name: string;
  network: NetworkSettings;
  sites: Site[];
  /** The counts of skipped rows, by the name of the [[site]] whose log they are from. */
  skipped: Record<string, Skipped>;
  /** What the reader should know about the logs. */
  notes: string[];
}
