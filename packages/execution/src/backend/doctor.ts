/** What a back end adds to the checks that `intertie doctor` makes at every site. */
export interface DoctorChecks {
  /** Paths that no sandboxed task may see, listed under the words by which `doctor` reports them. */
  hiddenPaths?: Record<string, string[]>;
  /** What to do if a task can take more memory than it asked for. */
  memoryLimitCure?: string;
  /** The back end's own checks. A finding named "tag NAME" replaces the test job for that tag. */
  check?(site: CheckedSite): Promise<Finding[]>;
}

/** The running site, as a back end's checks see it. */
export interface CheckedSite {
  tags: string[];
  /** Resolves to undefined if the user may not list the workers. */
  workers(): Promise<{ tags: string[] }[] | undefined>;
}

export interface Finding {
  check: string;
  /** A warning is only worth knowing. A failure means that jobs will fail or not run. */
  verdict: 'ok' | 'warning' | 'failed';
  text: string;
  cure: string | null;
}

export function ok(check: string, text: string): Finding {
  return { check, verdict: 'ok', text, cure: null };
}

export function warning(check: string, text: string, cure: string): Finding {
  return { check, verdict: 'warning', text, cure };
}

export function failed(check: string, text: string, cure: string): Finding {
  return { check, verdict: 'failed', text, cure };
}
