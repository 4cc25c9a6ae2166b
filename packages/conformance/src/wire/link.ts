import { type AttemptId, type AttemptStatus, codecs, type PeerMessage, PROTOCOLS } from '@intertie/protocol';
import { must } from '../verdict.ts';
import type { Waiter } from '../waiter.ts';
import { exchangeOn, Frames, framed } from './frames.ts';
import type { IdGenerator } from './ids.ts';
import type { Node } from './node.ts';
import type { Transcript } from './transcript.ts';

/** How long the suite waits to see that the gateway does not send something. */
const QUIET_MS = 400;

export type State = AttemptStatus['state'];

/** The two hand-off streams between the suite and the gateway, one in each direction. */
export class Link {
  #outbound: Frames<unknown> | undefined;
  #inbound: Frames<unknown> | undefined;

  constructor(
    private readonly node: Node,
    private readonly transcript: Transcript,
    private readonly ids: IdGenerator,
    private readonly wait: Waiter,
  ) {}

  listen(onMessage: (message: PeerMessage) => void): Promise<void> {
    return this.node.libp2p.handle(PROTOCOLS.handoff, (stream) => {
      this.#inbound?.reset();
      this.#inbound = new Frames(stream, {
        codec: codecs.peerMessage,
        onMalformed: this.transcript.recordMalformed,
        onMessage: (message, bytes) => {
          if (this.transcript.record(message, bytes)) onMessage(message);
        },
      });
    });
  }

  /** Whether the gateway has left our stream open. */
  get isOpen(): boolean {
    return this.#outbound?.isOpen ?? false;
  }

  get isUp(): boolean {
    return this.isOpen && this.#inbound?.isOpen === true;
  }

  async ensureUp(): Promise<void> {
    if (this.isUp) return;
    await this.openAnotherStream();
    // Gossip starts only after libp2p's identify. A failure is ignored, since it affects only the gossip cases.
    const { identify } = this.node.libp2p.services;
    await identify
      .identify(await this.node.connect(), { signal: this.wait.deadline() })
      .catch(() => undefined);
  }

  /** Leaves the old stream open, as a peer that has lost power does. */
  async openAnotherStream(): Promise<void> {
    const stream = await this.node.openStream(PROTOCOLS.handoff);
    this.#outbound = exchangeOn(stream, codecs.peerMessage, this.transcript.recordMalformed).frames;
    this.send({ kind: 'hello', addresses: [] });
    await this.wait.expect('it to open its own hand-off stream', () => this.#inbound?.isOpen);
  }

  /** Returns the place in the transcript at which the new connection begins. */
  async reconnect(): Promise<number> {
    await this.node.hangUp();
    [this.#outbound, this.#inbound] = [undefined, undefined];
    const from = this.transcript.end;
    await this.ensureUp();
    return from;
  }

  send(message: PeerMessage): void {
    this.write(framed(codecs.peerMessage.encode(message)));
  }

  write(bytes: Uint8Array): void {
    this.#outbound?.write(bytes);
  }

  /** A message that any gateway answers, and that has no other effect: a stop for an attempt never offered. */
  probe(): { bytes: Uint8Array; isAnswered(): boolean } {
    const [attempt, from] = [this.ids.attempt(), this.transcript.end];
    return {
      bytes: codecs.peerMessage.encode({ kind: 'stop', attempts: [attempt] }),
      isAnswered: () => this.transcript.statesOf(attempt, from).length > 0,
    };
  }

  async expectAnswer(what: string, { isAnswered }: { isAnswered(): boolean }): Promise<void> {
    await this.wait.expect(`an answer to ${what}`, () => isAnswered() || !this.isOpen);
    must(isAnswered(), `it reset the stream after ${what}`);
  }

  /** Resolves once the gateway has read all that was sent before. */
  async sync(what = 'a stop'): Promise<void> {
    const probe = this.probe();
    this.write(framed(probe.bytes));
    await this.expectAnswer(what, probe);
  }

  /** Waits long enough for the gateway to react, before a case checks that it has not. */
  async settle(): Promise<void> {
    await this.sync();
    await this.wait.pause(QUIET_MS);
    await this.sync();
  }

  /** Sends the message, and returns the next state that the gateway reports for the attempt. */
  ask(message: PeerMessage, attempt: AttemptId): Promise<State> {
    const from = this.transcript.end;
    this.send(message);
    const answer = (): State | undefined => this.transcript.statesOf(attempt, from)[0];
    return this.wait.expect(`an answer to the ${message.kind}`, answer);
  }
}
