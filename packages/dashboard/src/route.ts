import { signal } from '@preact/signals';

/** The URL's fragment holds all the state of the view, as in #/jobs/3?state=failed. */
export interface Route {
  path: string[];
  query: URLSearchParams;
}

export type Query = Record<string, string | number | undefined>;

function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export function routeOf(fragment: string): Route {
  const [path = '', query] = fragment.replace(/^#/, '').split('?');
  return { path: path.split('/').filter(Boolean).map(decoded), query: new URLSearchParams(query) };
}

export const route = signal(routeOf(location.hash));

export function href(path: readonly (string | number)[], query: Query = {}): string {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return `#/${path.map(encodeURIComponent).join('/')}${pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : ''}`;
}

/** The present view, with some of its settings changed. */
export function hrefWith(changes: Query): string {
  return href(route.value.path, { ...Object.fromEntries(route.value.query), ...changes });
}

/** The setting's value in the address, if it is one of `choices`. */
export function chosen<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
  return choices.find((choice) => choice === route.value.query.get(name));
}

export function pageStart(): number | undefined {
  const from = route.value.query.get('from') ?? '';
  return /^\d{1,12}$/.test(from) ? Number(from) : undefined;
}
