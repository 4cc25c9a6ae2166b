import { render } from 'preact';
import { App } from './app.tsx';
import { gateway, Refusal } from './gateway.ts';
import { href, route, routeOf } from './route.ts';
import { session } from './session.ts';

async function signIn(code: string): Promise<void> {
  try {
    session.set({ secret: (await gateway.openSession(code)).secret });
  } catch (error) {
    // Opening an old link again signs nobody out.
    if (session.value.secret) return;
    const isRefused = error instanceof Refusal;
    session.set({
      notice: isRefused ? 'That link has been used, or has expired.' : 'The gateway does not answer.',
    });
  }
}

async function followAddress(): Promise<void> {
  const { path, query } = routeOf(location.hash);
  const code = query.get('code');
  if (code !== null) {
    history.replaceState(null, '', href(path));
    await signIn(code);
  }
  route.set(routeOf(location.hash));
}

addEventListener('hashchange', followAddress);
await followAddress();
render(<App />, document.body);
