import { recall, remember } from './remembered.ts';
import { Shared } from './shared.ts';

interface Session {
  secret?: string;
  /** Why there is none or, beside a secret, why a link did not replace it. */
  notice?: string;
}

export const session = new Shared<Session>({ secret: recall('session') });

session.subscribe(({ secret }) => remember('session', secret));

// Signing in or out in one tab does so in all.
addEventListener('storage', () => {
  const secret = recall('session');
  if (secret !== session.value.secret) session.set({ secret });
});
