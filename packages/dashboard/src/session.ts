import { signal } from '@preact/signals';
import { loadSetting, saveSetting } from './local-storage.ts';

interface Session {
  secret?: string;
  /** Why there is no session or, if there is one, why a sign-in link did not replace it. */
  notice?: string;
}

export const session = signal<Session>({ secret: loadSetting('session') });

session.subscribe(({ secret }) => saveSetting('session', secret));

// Signing in or out in one tab does so in all.
addEventListener('storage', () => {
  const secret = loadSetting('session');
  if (secret !== session.value.secret) session.value = { secret };
});
