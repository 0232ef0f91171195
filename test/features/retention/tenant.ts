import type { LocalWorkflow } from "../../../lib/adapters/local/local-workflow.ts";
import { createDocument, recordEvent } from "../../../lib/features/evidence/events.ts";
import { finishDocument } from "../../../lib/features/evidence/finish.ts";
import { getDocument } from "../../../lib/features/evidence/record.ts";
import type { PolicyChanges } from "../../../lib/features/retention/changes.ts";
import { changeSettings } from "../../../lib/features/retention/settings.ts";
import { sweep } from "../../../lib/features/retention/sweep.ts";
import { listRequests } from "../../../lib/forget/requests/request-table.ts";
import type { Clock } from "../../../lib/kernel/ports/context.ts";
import { systemClock } from "../../../lib/kernel/ports/system.ts";
import { ensureStore } from "../../../lib/store/access/stores.ts";
import { listRevisions } from "../../../lib/store/reads/list.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { installation } from "../../support/installation.ts";

export const START = Date.parse("2030-03-10T12:00:00Z");

/** An installation whose clock moves only when a test sets it, with one store, "acme". */
export async function tenant(start = START, overrides = {}) {
  let time = start;
  const clock: Clock = { now: () => time, sleep: () => systemClock.sleep(1) };
  const world = await installation({ clock, ...overrides });
  const { ctx } = world;
  await ensureStore(ctx, "acme");
  const setTime = (when: number | string) => {
    time = typeof when === "string" ? Date.parse(when) : when;
  };
  const idle = () => (ctx.workflow as LocalWorkflow).idle();
  return {
    ...world,
    setTime,
    idle,
    async set(changes: PolicyChanges, store = "acme") {
      const first = await changeSettings(ctx, store, changes, { by: "admin" });
      return "confirmation" in first ? changeSettings(ctx, store, changes, { by: "admin", ...first }) : first;
    },
    async sweepAt(when: number | string) {
      setTime(when);
      await sweep(ctx);
      await idle();
    },
    save: (id: string, dependencies = [], store = "acme") =>
      save(ctx, store, { id, payload: `of ${id}`, dependencies }),
    async ids(store = "acme") {
      return (await listRevisions(ctx, store)).items.map(({ id }) => id).filter((id) => !id.startsWith("forgetgate/"));
    },
    requests: async (store = "acme") => (await listRequests(ctx, store)).items,
    async document({ outcome, ...input }: Record<string, unknown> = {}) {
      const signers = [{ name: "Sample Signer", address: "signer@example.com" }];
      const created = await createDocument(
        ctx,
        "acme",
        { title: "Sample", text: "Sample terms", signers, ...input },
        "app",
      );
      const signer = created.signers[0].id;
      if (outcome === "completed")
        await recordEvent(ctx, "acme", created.id, { kind: "signed", signer, method: "click" }, "app");
      if (outcome) await finishDocument(ctx, "acme", created.id, { outcome, signer } as never, "app");
      return created.id;
    },
    reasonOf: async (id: string) => (await getDocument(ctx, "acme", id)).redaction?.reason,
  };
}
