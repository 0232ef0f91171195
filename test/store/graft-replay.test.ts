import { expect, it } from "vitest";
import { previewForget } from "../../lib/features/preview/explain.ts";
import { sha256 } from "../../lib/kernel/common/digest.ts";
import { DEFAULT_LIMITS } from "../../lib/storage/journal/limits.ts";
import { ensureStore, setLimits } from "../../lib/store/access/stores.ts";
import { accept, withdraw } from "../../lib/store/decisions/decide.ts";
import { select } from "../../lib/store/decisions/selections.ts";
import { recall } from "../../lib/store/decisions/streams.ts";
import { manifest } from "../../lib/store/reads/manifest.ts";
import { save } from "../../lib/store/saves/save.ts";
import { describeGraftCases, payloadBytes } from "../support/graft-cases.ts";
import { installation } from "../support/installation.ts";

const bare = ({ id, revision }) => ({ id, revision });
const decided = ({ id, sequence, selection }) => ({ id, sequence, selection });

const OPERATIONS = {
  async save(ctx, { id, media_type, payload, dependencies, limits }) {
    await setLimits(ctx, "s", { maxDocumentBytes: limits?.max_revision_bytes ?? DEFAULT_LIMITS.maxDocumentBytes });
    const item = {
      id,
      mediaType: media_type ?? undefined,
      payload: payload.text ?? payloadBytes(payload),
      dependencies,
    };
    return bare(await save(ctx, "s", item).finally(() => setLimits(ctx, "s", DEFAULT_LIMITS)));
  },
  select: async (ctx, { roots }) => ({ id: (await select(ctx, "s", roots)).id }),
  accept: async (ctx, input) => decided(await accept(ctx, "s", input)),
  withdraw: async (ctx, input) => decided(await withdraw(ctx, "s", input)),
  async recall(ctx, input) {
    const { status, decision, roots = [], artifacts = [] } = await recall(ctx, "s", input);
    return {
      status,
      decision: decision?.id ?? null,
      roots: roots.map(bare),
      artifacts: artifacts.map((one) => bare(one.reference)),
    };
  },
};

/** Graft finds a revision by its digest and then compares the id. We look up both together. */
const OUR_CODE = { id_mismatch: "missing_object" };

describeGraftCases("replaying Graft's operations", ({ valid }) => {
  it.each(valid)("gives Graft's results, plan and manifests for $name", async ({ json }) => {
    const { ctx, forget } = await installation();
    const { ops } = json("ops.json");
    const expected = json("expected.json");
    await ensureStore(ctx, "s");
    for (const op of ops) {
      const outcome = OPERATIONS[op.op](ctx, op);
      if (op.error) await expect(outcome).rejects.toMatchObject({ code: OUR_CODE[op.error.code] ?? op.error.code });
      else expect(await outcome).toEqual(op.result);
    }

    const payloadsOf = (chosen) =>
      chosen.filter(({ op }) => op === "save").map(({ payload }) => sha256(payloadBytes(payload)));
    const saved = new Set(payloadsOf(ops.filter(({ result }) => result)));
    const orphans = new Set(payloadsOf(ops.filter(({ error }) => error)).filter((digest) => !saved.has(digest)));
    expect((await manifest(ctx, "s")).objects).toEqual(
      expected.source_manifest.objects.filter(({ key }) => !orphans.has(key)),
    );

    const roots = { revisions: expected.request.forget, streams: expected.request.forget_streams };
    expect((await previewForget(ctx, "s", roots)).removed).toEqual(expected.plan.removed);
    expect(await forget("s", roots)).toMatchObject({ status: "complete" });
    expect(await manifest(ctx, "s")).toEqual(expected.target_manifest);
  });
});
