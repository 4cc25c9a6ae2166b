export interface Instant {
  /** For every duration and deadline. It starts anew with each run of the gateway. */
  monotonicMs: number;
  /** Only for showing to people, and for the expiry of our own invitations. */
  wallMs: number;
}

export interface Clock {
  now(): Instant;
  /** Runs `action` soon, after the events that are already due. */
  defer(action: () => void): void;
  /** Replaces the one deadline at which a `wake` event is wanted. */
  wakeAt(monotonicMs: number | undefined): void;
}
