import { describe, expect, it } from "vitest";
import { holdsKeeping, pendingRedactions } from "../../../lib/features/evidence/pending.ts";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { save } from "../../../lib/store/saves/save.ts";
import { TINY } from "../../support/installation.ts";
import { ADA, BEN, STORE, signing, untilStatus } from "./signing.ts";

describe.each([
  ["a small store", {}],
  ["a store that is loaded in part", { tuning: { ...TINY, wholeReadBytes: 0 } }],
])("a document in %s", (_, overrides) => {
  it("shows the holds that keep it and its pending redaction, until that has run", async () => {
    const { ctx, voided, redacted } = await signing(overrides);
    const document = await voided({ signers: [ADA] });
    const other = await voided({ signers: [BEN] });
    await save(ctx, STORE, { id: "copy", payload: "A copy", dependencies: [document.personal.reference] });
    for (let filler = 0; filler < 200; filler++)
      await save(ctx, STORE, { id: `other/${filler}`, payload: `${filler}` });
    await redacted(await voided({ signers: [BEN] }));
    const hold = (target) => placeHold(ctx, STORE, target, "counsel");
    const keeping = [
      await hold({ subject: ADA.address }),
      await hold({ id: "copy" }),
      await hold({ everything: true }),
    ];
    await hold({ subject: BEN.address });
    await hold({ id: "other/1" });

    const request = await redacted(document);

    expect((await holdsKeeping(ctx, STORE, document.id)).map(({ id }) => id)).toEqual(keeping.map(({ id }) => id));
    const pending = await pendingRedactions(ctx, STORE);
    expect(pending.get(document.id)).toMatchObject([{ request: request.id, status: "held", requestedBy: "clerk" }]);
    expect(pending.has(other.id)).toBe(false);
    for (const { id } of keeping) await releaseHold(ctx, STORE, id, "counsel");
    await untilStatus(ctx, request.id, "complete");
    expect((await pendingRedactions(ctx, STORE)).size).toBe(0);
  });
});
