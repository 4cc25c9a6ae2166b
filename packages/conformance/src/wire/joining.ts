import { codecs, type JoinReply, PROTOCOLS } from '@intertie/protocol';
import { must } from '../verdict.ts';
import type { Waiter } from '../waiter.ts';
import { exchangeOn } from './frames.ts';
import type { Node } from './node.ts';

/** The site name under which the suite joins. */
export const SITE_NAME = 'conformance';

export async function askToJoin(node: Node, secret: string, wait: Waiter): Promise<JoinReply> {
  let problem = 'it closed the join stream without a reply';
  const stream = await node.openStream(PROTOCOLS.join);
  const { frames, replies } = exchangeOn(stream, codecs.joinReply, (malformed) => {
    problem = malformed;
  });
  try {
    frames.send(codecs.joinRequest, { secret, name: SITE_NAME, addresses: [] });
    await wait.expect('a reply to the request to join', () => replies[0] || !frames.isOpen);
    must(replies[0], problem);
    return replies[0];
  } finally {
    frames.reset();
  }
}
