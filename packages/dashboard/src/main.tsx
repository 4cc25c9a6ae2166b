import { render } from 'preact';
import { App } from './app.tsx';
import { href, route, routeOf } from './route.ts';
import { session } from './session.ts';
import { signIn } from './sign-in.ts';

async function followAddress(): Promise<void> {
  const { path, query } = routeOf(location.hash);
  const code = query.get('code');
  if (code !== null) {
    history.replaceState(null, '', href(path));
    await signIn(code);
  } else if (session.value.secret && session.value.notice) {
    // The user has moved to another view, and so has seen that the link failed.
    session.value = { secret: session.value.secret };
  }
  route.value = routeOf(location.hash);
}

addEventListener('hashchange', followAddress);
await followAddress();
render(<App />, document.body);
