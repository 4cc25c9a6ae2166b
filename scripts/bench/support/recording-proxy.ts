import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { endpointOf, type JobRequest } from '@intertie/api';
import { execa } from 'execa';
import { cacheDirOf, INTERTIE, type RunningTestnet } from '../../support/testnet.ts';

export interface Submission {
  id: string;
  request: JobRequest;
  /** All that the command sent to the gateway, headers included. */
  sentBytes: number;
}

/** Runs `intertie submit` at the testnet's first site, through a proxy that records what the command sends. */
export async function recordSubmission(
  { dir, sites: [site] }: RunningTestnet,
  words: string[],
): Promise<Submission> {
  const { url, token } = endpointOf(site?.dir ?? '');
  const submission = { request: { command: [] }, sentBytes: 0 };
  const proxy = createServer((incoming, reply) => {
    const { method, headers } = incoming;
    const outgoing = request(url + incoming.url, { method, headers }, (answer) => {
      answer.pipe(reply.writeHead(answer.statusCode ?? 502, answer.headers));
    });
    if (method === 'POST' && incoming.url?.endsWith('/jobs'))
      void buffer(incoming).then((body) => {
        submission.request = JSON.parse(String(body));
        outgoing.end(body);
      });
    else incoming.pipe(outgoing);
  });
  proxy.on('connection', (socket) =>
    socket.on('data', ({ length }) => {
      submission.sentBytes += length;
    }),
  );
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const env = {
    INTERTIE_URL: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    INTERTIE_TOKEN: token,
    XDG_CACHE_HOME: cacheDirOf(dir),
  };
  const { stdout } = await execa(process.execPath, [INTERTIE, 'submit', ...words], { cwd: dir, env }).finally(
    () => proxy.close(),
  );
  return { id: stdout, ...submission };
}
