import { tick } from "../../../lib/app/schedule.ts";
import type { Client, StoreClient } from "../../../lib/client/client.ts";
import type { RequestStatus } from "../../../lib/forget/requests/request.ts";
import type { TableSnapshot } from "../../support/memory-table.ts";
import { STORE, type World } from "../world/world.ts";
import type { Forget } from "./model/facts.ts";
import type { Intake } from "./model/intake.ts";
import { Model } from "./model/model.ts";
import { DAY } from "./model/retention.ts";

const TICK_MILLISECONDS = 300_000;

/** One thing that a user, an operator or bad luck does. It tells the model, and checks the product's answer. */
export interface Operation {
  /** How often it is drawn, among those that can run. */
  readonly weight: number;
  /** Most operations wait until a restore has dealt with any damage. */
  readonly runsDespite?: "damage" | "loss";
  when?(story: Story): unknown;
  run(story: Story): Promise<unknown>;
}

/** What an operation or a check works with. */
export class Story {
  readonly world: World;
  readonly model: Model;
  readonly client: Client;
  readonly store: StoreClient;
  readonly earlierTables: [journal: TableSnapshot, work: TableSnapshot][] = [[[], []]];
  /** Deletes that were answered, and that may arrive again. */
  readonly repeats: { sentAt: number; send(): Promise<object>; answer: object }[] = [];
  hasPutBack = false;
  /** What the import or restore under way must do. */
  intake: Intake | undefined;
  /** What the alias or merge under way must file. */
  followUps: Forget[] = [];

  constructor(world: World) {
    this.world = world;
    this.model = new Model(world.handles);
    this.client = world.client;
    this.store = this.client.store(STORE);
  }

  get now(): number {
    return this.world.scheduler.now;
  }

  pick<T>(items: readonly T[]): T {
    return this.world.scheduler.pick(items);
  }

  oneIn(count: number): boolean {
    return this.world.scheduler.below(count) === 0;
  }

  /** Now and then, a request asks that every survivor is read back. */
  someVerify(): "all" | undefined {
    return this.oneIn(6) ? "all" : undefined;
  }

  /** Explains a step in a replay. */
  note(text: string): void {
    this.world.trace?.(`--- ${text}`);
  }

  statusOf({ id }: Forget): RequestStatus {
    return this.world.requests.get(id).status;
  }

  forgetsThatAre(...statuses: RequestStatus[]): Forget[] {
    return this.model.forgets.filter((forget) => statuses.includes(this.statusOf(forget)));
  }

  /**
   * Until every request has ended, or waits for a person, a hold or an obstacle. Faults strike only here, between
   * users' calls, so that each of those has one right answer.
   */
  async settle(): Promise<void> {
    const { world } = this;
    const before = world.disturbances;
    world.hasFaults = true;
    let isIdle = await world.scheduler.idle(TICK_MILLISECONDS);
    world.hasFaults = false;
    // The schedule picks up what a fault has interrupted, which may then be blocked for a minute before it goes on.
    for (let ticks = world.disturbances > before ? 2 : 0; ticks > 0 || !isIdle; ticks--) {
      if (isIdle) await world.scheduler.sleep(TICK_MILLISECONDS);
      await world.call(tick);
      isIdle = await world.scheduler.idle(TICK_MILLISECONDS);
    }
  }

  /** The pass is planned once a day, and visits each store within the day after that. */
  async runDailyPass(): Promise<void> {
    await this.tickAfter(DAY);
    await this.tickAfter(DAY);
  }

  /** Lets time pass, and then runs the schedule. */
  async tickAfter(milliseconds: number): Promise<void> {
    await this.world.scheduler.sleep(milliseconds);
    await this.world.call(tick);
    await this.settle();
  }
}
