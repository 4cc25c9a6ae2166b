import { readFile } from 'node:fs/promises';
import type { Routes } from '../route-options.ts';

/** The build puts the dashboard's files beside the daemon's bundle. */
const PAGE_DIR = new URL('dashboard/', import.meta.url);

const FILES = [
  { path: '/', name: 'index.html', type: 'text/html; charset=utf-8' },
  { path: '/page.js', name: 'page.js', type: 'text/javascript; charset=utf-8' },
  { path: '/page.css', name: 'page.css', type: 'text/css; charset=utf-8' },
  { path: '/inter.woff2', name: 'inter.woff2', type: 'font/woff2' },
  { path: '/icon.svg', name: 'icon.svg', type: 'image/svg+xml' },
];

const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'font', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // With no Trusted Types policy allowed, the browser refuses to turn any string into markup.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
];

const HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-cache',
};

/** These routes need no token, because the page's files are the same at every site. */
export function pageRoutes(routes: Routes): void {
  for (const { path, name, type } of FILES) {
    routes.get(path, { config: { access: 'anyone' }, schema: { hide: true } }, async (_request, reply) => {
      const content = await readFile(new URL(name, PAGE_DIR));
      return reply.headers(HEADERS).type(type).send(content);
    });
  }
}
