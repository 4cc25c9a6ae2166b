import type { PathRules } from '../rules/path-rules.ts';
import type { Findings } from './findings.ts';
import type { FinishedCopy } from './finished-copy.ts';
import type { HomeFiles } from './home-files.ts';
import type { Places } from './places.ts';
import type { Preconditions } from './preconditions.ts';

/** What the parts of one check share. */
export interface Context {
  copy: FinishedCopy;
  rules: PathRules;
  home: HomeFiles;
  places: Places;
  findings: Findings;
  preconditions: Preconditions;
  /** Counts work in characters of paths, and ends the check if a trace asks for too much of it. */
  spend(characters: number): void;
}
