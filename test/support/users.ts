import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { Client, endpointOf } from '@intertie/api';

/** A new user of a testnet's site, with a client of their own. */
export async function newUser(site, name, role) {
  const { issued } = await site.client.addUsers({ names: [name], role });
  const [{ token }] = issued;
  return { name, token, client: new Client(() => ({ ...endpointOf(site.dir), token })) };
}

/** A request with exactly these headers, which neither the client nor fetch would allow. */
export function ask(site, method, path, { token, headers, json } = {}) {
  return new Promise((resolve, reject) => {
    const outgoing = request(endpointOf(site.dir).url + path, { method, headers }, async (reply) =>
      resolve({ status: reply.statusCode, headers: reply.headers, body: await text(reply) }),
    );
    if (token) outgoing.setHeader('authorization', `Bearer ${token}`);
    if (json) outgoing.setHeader('content-type', 'application/json');
    outgoing.on('error', reject).end(json && JSON.stringify(json));
  });
}

/** Gathers a client's events until `stop`. `ended` resolves with the error that ended them, if any. */
export function follow(client) {
  const [events, stopper] = [[], new AbortController()];
  const read = async () => {
    for await (const event of client.events({ signal: stopper.signal })) events.push(event);
  };
  return { events, ended: read().catch((error) => error), stop: () => stopper.abort() };
}
