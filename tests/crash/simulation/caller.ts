// A caller that does as the manual says: it repeats a request of unknown outcome only with its request_id.
import { sleep } from "../../../functions/core/clock.ts";
import type { Cluster } from "./cluster.ts";
import type { World } from "./world.ts";

export class Caller {
  readonly #world: World;
  readonly #cluster: Cluster;
  readonly #conversation: string;

  constructor(world: World, cluster: Cluster, conversation: string) {
    this.#world = world;
    this.#cluster = cluster;
    this.#conversation = conversation;
  }

  request(action: string, input: object) {
    return this.#cluster.request(action, input, this.#conversation);
  }

  /** Sends with a request_id, and at times again: at the same moment, or a while later. */
  async sendOnce(action: string, input: object, requestId: string, idField: string) {
    const { dice, faults } = this.#world;
    const send = () => this.insist(action, { ...input, request_id: requestId });
    if (dice.chance(0.7)) return send();
    faults.saw("request_id repeated");
    const [first, second] = await Promise.all([send(), this.pause(dice.pick([1, 3000])).then(send)]);
    // A refusal stores nothing, so the other of the two may have been accepted.
    if (!first[idField] || !second[idField]) return first[idField] ? first : second;
    this.#world.check(first[idField] === second[idField], `a repeat of ${requestId} got another ${idField}`);
    return first;
  }

  async insist(action: string, input: object) {
    for (;;) {
      const reply = await this.request(action, input);
      if (reply) return reply;
      await this.pause(2000);
    }
  }

  pause(atMostMs: number): Promise<void> {
    return sleep(this.#world.timeline, this.#world.dice.between(1, atMostMs));
  }
}
