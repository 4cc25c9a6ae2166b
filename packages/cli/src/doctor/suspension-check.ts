import { ApiError, type Client } from '@intertie/api';
import { type Finding, warning } from '@intertie/execution';
import { headcountOf } from '../views/suspension.ts';

export async function checkSuspensions(client: Client): Promise<Finding[]> {
  const who = await client.suspended().then(headcountOf, (error) => {
    // Only an administrator may ask.
    if (error instanceof ApiError && error.status === 403) return '';
    throw error;
  });
  if (!who) return [];
  return [
    warning(
      'suspended',
      `A restore or a roll-back has suspended ${who}, since the site cannot tell whom it had revoked.`,
      'List them with `intertie confirm`, which also lets them back in.',
    ),
  ];
}
