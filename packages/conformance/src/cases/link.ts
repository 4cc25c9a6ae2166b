import { isDeepStrictEqual } from 'node:util';
import { isNewer, type PeerMessage, type Version } from '@intertie/protocol';
import { type Requirement, recommended, tested, testedLast, unobservable } from '../requirement.ts';
import { assume, given, must } from '../verdict.ts';

type Statement = { version: Version };

function statementsIn(message: PeerMessage): [series: string, Statement][] {
  if (message.kind === 'advert' || message.kind === 'report') return [['load', message.load]];
  return message.kind === 'terms' || message.kind === 'ratings' ? [[message.kind, message]] : [];
}

export const LINK: Requirement[] = [
  tested(
    'LINK-1',
    "open its stream on the member's connection, with a hello",
    async ({ link, transcript, wait }) => {
      const from = await link.reconnect();
      const { kind } = await wait.expect('a hello', () => transcript.messages(from)[0]);
      must(kind === 'hello', `its first message was "${kind}"`);
    },
  ),

  tested(
    'LINK-2',
    'send its terms and then its advert when a link comes up',
    async ({ link, transcript, wait }) => {
      const from = await given(link.reconnect());
      await wait.expect('its advert', () => transcript.ofKind('advert', from)[0]);
      const first = transcript.messages(from).find(({ kind }) => kind === 'terms' || kind === 'advert');
      must(first?.kind === 'terms', 'its advert came with no terms before it');
    },
  ),

  tested('LINK-3', "take a member's new stream in place of the old", async ({ link }) => {
    await link.openAnotherStream();
    await link.sync('a message on a second stream');
  }),

  testedLast('LINK-4', 'give each new statement a higher version', ({ transcript }) => {
    const statements = transcript.messages().flatMap(statementsIn);
    const latest = new Map<string, Statement>();
    for (const [series, statement] of statements) {
      const before = latest.get(series);
      must(
        isNewer(statement.version, before?.version) || isDeepStrictEqual(statement, before),
        `its ${series} went from version ${JSON.stringify(before?.version)} to ${JSON.stringify(statement.version)}`,
      );
      latest.set(series, statement);
    }
    assume(statements.length > latest.size, 'it said nothing twice');
  }),

  unobservable('LINK-5', 'keep its versions and attempts rising across restarts', 'it takes a restart'),
  recommended('LINK-6', 'redial without end, and prefer the direct way'),
  recommended('LINK-7', 'repeat terms that restrict, and let them lapse'),
  recommended('LINK-8', 'admit an introduced site only as its administrator allows'),
];
