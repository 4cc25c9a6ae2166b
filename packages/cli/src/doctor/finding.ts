export interface Finding {
  check: string;
  /** A warning is something to know of. A failure will cost jobs. */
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
