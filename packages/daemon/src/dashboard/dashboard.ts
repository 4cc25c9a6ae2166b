import type { View } from '@intertie/core';
import type { Store } from '../store/store.ts';
import { activityOf } from './activity.ts';
import { LoadHistory, READING_EVERY_MS } from './load-history.ts';
import { SignIn } from './sign-in.ts';
import { TaskFinder } from './task-finder.ts';
import { UsageTotalsCache } from './usage-totals.ts';

/** What the daemon keeps for the web page. */
export interface Dashboard {
  signIn: SignIn;
  history: LoadHistory;
  finder: TaskFinder;
  usageTotals: UsageTotalsCache;
  close(): void;
}

export function openDashboard(view: View, store: Store): Dashboard {
  const history = new LoadHistory();
  const timer = setInterval(() => history.add(new Date(), activityOf(view.census())), READING_EVERY_MS);
  return {
    signIn: new SignIn(),
    history,
    finder: new TaskFinder(store),
    usageTotals: new UsageTotalsCache(store),
    close: () => clearInterval(timer),
  };
}
