import { readFile } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { replaceFile } from '@intertie/common';
import { commonAbi, type ListedNode } from '@intertie/core';
import type { Abi } from '@intertie/protocol';
import type { Logger } from 'pino';

/**
 * The instruction set level and the C library of each node. A batch system lists neither, and the gateway's own machine
 * says nothing about them, so they come from the nodes that have run a task and from the configuration.
 */
export class NodeAbis {
  #learnt = new Map<string, Abi>();
  #saving = Promise.resolve();

  constructor(
    private readonly path: string,
    private readonly configured: Abi,
    private readonly log: Logger,
  ) {}

  /** Without the file, the nodes are simply learnt again. */
  async load(): Promise<void> {
    this.#learnt = await readFile(this.path, 'utf8')
      .then((text) => new Map<string, Abi>(JSON.parse(text)))
      .catch(() => new Map());
  }

  /** Returns whether the node has reported something new. */
  learn(node: string, abi: Abi): boolean {
    const { cpuLevel, libc } = this.#learnt.get(node) ?? {};
    if (!(abi.cpuLevel ?? abi.libc) || isDeepStrictEqual(abi, { cpuLevel, libc })) return false;
    this.#learnt.set(node, abi);
    this.#saving = this.#saving
      .then(() => replaceFile(this.path, JSON.stringify([...this.#learnt])))
      .catch(({ message }) => this.log.warn({ error: message }, 'what is known of the nodes was not saved'));
    return true;
  }

  /** Adds the node's level and C library. Where its report and the configuration differ, the older counts. */
  describe(node: ListedNode): ListedNode {
    const [learnt = {}, configured] = [this.#learnt.get(node.name), this.configured];
    const common = commonAbi(learnt, configured);
    return {
      ...node,
      cpuLevel: common.cpuLevel ?? learnt.cpuLevel ?? configured.cpuLevel,
      libc: common.libc ?? learnt.libc ?? configured.libc,
    };
  }
}
