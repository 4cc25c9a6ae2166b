import type * as z from 'zod';
import type { DoctorChecks } from './doctor.ts';
import type { BackendOptions, SiteBackend } from './site-backend.ts';

/** All that the rest of the program knows of one kind of back end. `Sections` is its part of the configuration. */
export interface BackendDefinition<Sections extends object = object> {
  /** The value of `backend.kind` and of `init --backend`. */
  kind: string;
  /** What runs the tasks, in a few words, such as "this machine". */
  summary: string;
  /** The back end's sections of intertie.toml. `init` writes them, and the manual lists them, from their schemas. */
  sections: { [Name in keyof Sections]: z.ZodType<Sections[Name]> };
  open(options: BackendOptions<Sections>): Promise<SiteBackend>;
  /** What `init` should warn of on this machine. */
  warningAtInit?(): Promise<string | undefined>;
  doctor?: DoctorChecks;
}
