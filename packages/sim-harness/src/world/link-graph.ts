import { pick, type Uniform } from '../util/seeds.ts';

/** Gossipsub's defaults: a mesh of fewer than `low` is filled up to `aim`, and one of `high` takes no more. */
const MESH = { low: 4, aim: 6, high: 12 };

export interface Vertex<Node> {
  links: Set<Node>;
  /** The links that carry whole messages. The other links carry only message ids. */
  mesh: Set<Node>;
}

/** The links between sites, and the mesh that gossipsub would keep on those links. */
export class LinkGraph<Node> {
  readonly vertices = new Map<Node, Vertex<Node>>();
  /** The revision rises whenever a link is added or removed. */
  revision = 0;
  #reached: { nodes: Set<Node>; revision: number } | undefined;

  at(node: Node): Vertex<Node> {
    let vertex = this.vertices.get(node);
    if (!vertex) {
      vertex = { links: new Set(), mesh: new Set() };
      this.vertices.set(node, vertex);
    }
    return vertex;
  }

  has(one: Node, other: Node): boolean {
    return this.at(one).links.has(other);
  }

  /** Like `remove`, returns whether anything changed. */
  add(one: Node, other: Node): boolean {
    if (this.has(one, other)) return false;
    this.at(one).links.add(other);
    this.at(other).links.add(one);
    this.revision++;
    return true;
  }

  remove(one: Node, other: Node): boolean {
    if (!this.has(one, other)) return false;
    for (const part of ['links', 'mesh'] as const) {
      this.at(one)[part].delete(other);
      this.at(other)[part].delete(one);
    }
    this.revision++;
    return true;
  }

  /** The connected component that holds `start`. */
  reachedFrom(start: Node): ReadonlySet<Node> {
    if (this.#reached?.revision === this.revision && this.#reached.nodes.has(start))
      return this.#reached.nodes;
    const nodes = new Set([start]);
    for (const node of nodes) {
      if (nodes.size === this.vertices.size) break;
      for (const next of this.at(node).links) nodes.add(next);
    }
    this.#reached = { nodes, revision: this.revision };
    return nodes;
  }

  /** Fills up each mesh that is too small, as gossipsub's heartbeat does. */
  graft(uniform: Uniform): void {
    for (const [node, { links, mesh }] of this.vertices) {
      if (mesh.size >= MESH.low) continue;
      let willing = [...links].filter((other) => !mesh.has(other) && this.at(other).mesh.size < MESH.high);
      while (mesh.size < MESH.aim && willing.length > 0) {
        const chosen = pick(willing, uniform);
        willing = willing.filter((other) => other !== chosen);
        mesh.add(chosen);
        this.at(chosen).mesh.add(node);
      }
    }
  }
}
