import { ApiError, type HealthInfo, healthInfo } from '@intertie/api';
import { SITE_FILES } from '@intertie/common';
import * as z from 'zod';
import { isSameSecret } from '../../config/secrets.ts';
import type { Checks } from '../../monitoring/health.ts';
import type { Monitor } from '../../monitoring/monitor.ts';
import type { Routes } from '../route-options.ts';

const config = { access: 'anyone' } as const;
const response = { 200: healthInfo, 503: healthInfo };

const METRICS_REPLY = {
  200: { description: "Prometheus's text format.", content: { 'text/plain': { schema: z.string() } } },
};

function verdictOf(checks: Checks): { status: 200 | 503; body: HealthInfo } {
  const failing = Object.keys(checks).filter((name) => !checks[name]);
  const ok = failing.length === 0;
  return { status: ok ? 200 : 503, body: { ok, failing } };
}

/** These lie outside /v1, where scrapers and probes look by default. */
export function monitoringRoutes(
  routes: Routes,
  { monitor }: { monitor: Pick<Monitor, 'health' | 'metrics' | 'token'> },
): void {
  const probes = [
    ['/healthz', 'Say whether the gateway works', () => monitor.health.liveness()],
    ['/readyz', 'Say whether the gateway can run a job here', () => monitor.health.readiness()],
  ] as const;
  for (const [path, summary, check] of probes) {
    routes.get(path, { config, schema: { summary, response } }, async (_request, reply) => {
      const { status, body } = verdictOf(await check());
      return reply.status(status).header('cache-control', 'no-store').send(body);
    });
  }

  routes.get(
    '/metrics',
    {
      config,
      schema: {
        summary: `Give Prometheus metrics to the bearer of ${SITE_FILES.metricsToken}`,
        response: METRICS_REPLY,
      },
    },
    async ({ headers }, reply) => {
      if (!isSameSecret(headers.authorization ?? '', `Bearer ${monitor.token}`))
        throw new ApiError(401, `The token is missing or wrong. Use the site's ${SITE_FILES.metricsToken}.`);
      const { contentType, text } = await monitor.metrics();
      return reply.type(contentType).send(text);
    },
  );
}
