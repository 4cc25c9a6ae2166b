import { delay } from 'es-toolkit';
import { ApiError, gateway } from './gateway.ts';
import { session } from './session.ts';

const RETRY_MS = 2_000;
/** Signing out is retried for this long, after which the session has expired anyway. */
const SESSION_MS = 86_400_000;

const NOTICES = {
  usedLink: 'That link has been used, or has expired.',
  unansweredLink: 'That link could not be used, since the gateway does not answer.',
  signingOut: 'This browser has forgotten your session, and is asking the gateway to end it.',
  stillOpen:
    'This browser has forgotten your session, but the gateway has not ended it, since it does not answer. ' +
    'The page keeps asking while it is open. Otherwise the session expires within 24 hours.',
  signedOut: 'You have signed out.',
};

/** A session that is open stays open if the link fails. */
export async function signIn(code: string): Promise<void> {
  try {
    session.value = { secret: (await gateway.openSession(code)).secret };
  } catch (error) {
    const notice = error instanceof ApiError ? NOTICES.usedLink : NOTICES.unansweredLink;
    session.value = { secret: session.value.secret, notice };
  }
}

/** Clears the page at once, and says that the session has ended only when the gateway has said so. */
export async function signOut(): Promise<void> {
  const { secret } = session.value;
  if (!secret) return;
  let shown = NOTICES.signingOut;
  session.value = { notice: shown };

  function report(notice: string): void {
    // Somebody may have opened a sign-in link meanwhile, and its result must not be overwritten.
    if (session.value.notice !== shown) return;
    shown = notice;
    session.value = { notice };
  }

  for (const untilMs = Date.now() + SESSION_MS; Date.now() < untilMs; ) {
    try {
      await gateway.endSession(secret);
      break;
    } catch {
      report(NOTICES.stillOpen);
      await delay(RETRY_MS);
    }
  }
  report(NOTICES.signedOut);
}
