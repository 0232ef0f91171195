import { fileRequest } from "../../../lib/features/register/file-request.ts";
import type { Context } from "../../../lib/kernel/ports/context.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { readMany } from "../../../lib/store/reads/read.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { installation } from "../../support/installation.ts";

export const DECISION = { expected: null, key: "k", actor: "a", reason: "fine", purpose: "p" };

/** Store "s" holds a note with the canary, which is to be forgotten, and a survivor. Its clock can jump ahead. */
export async function story(overrides: Partial<Context> = {}) {
  let ahead = 0;
  const world = await installation({ clock: { ...systemClock, now: () => Date.now() + ahead }, ...overrides });
  const { ctx } = world;
  const put = (id, payload, ...dependencies) => save(ctx, "s", { id, payload, dependencies });
  const note = await put("CANARY/note", "CANARY note");
  const kept = await put("kept", "survivor");
  return {
    ...world,
    put,
    note,
    kept,
    text: async (reference) => (await readMany(ctx, "s", [reference], { rebind: true }))[0].bytes.toString(),
    images: () => ctx.content.folders("images/s/"),
    ask: async (roots = { revisions: [note] }) => world.rested(await fileRequest(ctx, "s", roots, "requester")),
    forgetNote: (scope?) => world.forget("s", { revisions: [note] }, scope),
    jump: (milliseconds: number) => {
      ahead += milliseconds;
    },
  };
}
