import { describe } from "vitest";
import { AWS_HOSTING } from "../../lib/adapters/aws/aws-hosting.ts";
import { createClient } from "../../lib/client/client.ts";
import { callInProcess } from "../../lib/client/transports/process-transport.ts";
import { DELETION_POLICY } from "../../lib/forget/requests/request.ts";
import { everyRequest } from "../../lib/forget/requests/request-table.ts";
import { FOLDER_OWNER } from "../../lib/kernel/access/roles.ts";
import { MINUTE } from "../../lib/kernel/common/time.ts";
import type { Context } from "../../lib/kernel/ports/context.ts";
import { systemClock } from "../../lib/kernel/ports/system.ts";
import { connected } from "../features/transfer/fixtures.ts";
import { TINY } from "./installation.ts";

const clientOf = (ctx: Context) =>
  createClient({ call: callInProcess(ctx, () => FOLDER_OWNER), close: async () => {} });

export async function deletingWorld(overrides: Partial<Context> = {}) {
  let ahead = 0;
  const jump = async (milliseconds: number) => {
    ahead += milliseconds;
  };
  const world = await connected({ clock: { ...systemClock, now: () => Date.now() + ahead }, ...overrides });
  const { ctx } = world;
  // A process follows its tails only after some questions.
  await world.client.store("warm").save("a", "a");
  for (let question = 0; question < 20; question++) await world.client.store("warm").get("a");
  /** Another process of a deployment. `beforePut` runs once, ahead of its first write to the tail. */
  function otherClient(beforePut?: () => Promise<unknown>, ports: Partial<Context> = {}) {
    let pending = beforePut;
    const content = Object.create(ctx.content);
    content.put = async (key, ...rest) => {
      const action = key.includes("/tail/") ? pending : undefined;
      if (action) pending = undefined;
      await action?.();
      return ctx.content.put(key, ...rest);
    };
    return clientOf({ ...ctx, ...AWS_HOSTING, content, ...ports });
  }
  return {
    ...world,
    jump,
    /** Where several processes write, disposal waits for the write deadline. This lets it pass. */
    cleanUpAtOnce() {
      world.before("dispose", () => jump(11 * MINUTE));
      return world.store.cleanup();
    },
    passes: async () => (await everyRequest(ctx, "s")).filter(({ requestedBy }) => requestedBy === DELETION_POLICY),
    otherClient,
    otherProcess: (beforePut?: () => Promise<unknown>) => otherClient(beforePut).store("s"),
  };
}

export type DeletingWorld = Awaited<ReturnType<typeof deletingWorld>>;

/** Defines the tests for a small and a large store, each with recent writes and with packed ones. */
export function describeLayouts(
  title: string,
  define: (open: () => Promise<DeletingWorld & { settle(): Promise<unknown> }>) => void,
) {
  describe.each([
    ["in the tail of a small store", TINY.wholeReadBytes, false],
    ["in the packs of a large store", 0, true],
  ])(`${title} %s`, (_, wholeReadBytes, packs) =>
    define(async () => {
      const world = await deletingWorld({ tuning: { ...TINY, wholeReadBytes } });
      return { ...world, settle: async () => packs && world.store.cleanup() };
    }),
  );
}
