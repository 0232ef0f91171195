import { describe, expect, it } from "vitest";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { explainRequest } from "../../../lib/features/preview/explain.ts";
import { fileRequest } from "../../../lib/features/register/file-request.ts";
import { approve } from "../../../lib/forget/control/decisions.ts";
import { getRequest } from "../../../lib/forget/requests/request-table.ts";
import { STORE, signing } from "../evidence/signing.ts";
import { ADA, BOB, peopleWorld } from "../people/people.ts";

const approveAs = (ctx, { id, preview }, effect = preview.effect) =>
  approve(ctx, id, { by: "approver", effect, secondPerson: true });

async function story() {
  const world = await peopleWorld();
  await world.put("chat", [ADA]);
  await world.put("other", [BOB]);
  return { ...world, hold: (target) => placeHold(world.ctx, "s", target, "counsel") };
}

describe("an approval", () => {
  it("of an effect that was shown as held is refused once the hold is released", async () => {
    const { ctx, hold, ask, ids, rested } = await story();
    const placed = await hold({ subject: ADA });
    const shown = await ask([ADA]);
    expect(shown.preview.counts).toMatchObject({ revisions: 0, held: 2 });

    await releaseHold(ctx, "s", placed.id, "counsel");

    expect((await getRequest(ctx, shown.id)).preview.counts).toMatchObject({ revisions: 2, held: 0 });
    await expect(approveAs(ctx, shown)).rejects.toMatchObject({ code: "effect_changed" });
    expect(await ids()).toEqual(["chat", "other"]);
    await approveAs(ctx, shown, (await explainRequest(ctx, shown.id)).effect);
    expect([(await rested(shown)).status, await ids()]).toEqual(["complete", ["other"]]);
  });

  it("is refused when a hold placed since keeps part of what was shown as going", async () => {
    const { ctx, hold, ask } = await story();
    const shown = await ask([ADA]);

    await hold({ id: "chat" });

    await expect(approveAs(ctx, shown)).rejects.toMatchObject({ code: "effect_changed" });
    expect((await getRequest(ctx, shown.id)).preview.counts).toMatchObject({ revisions: 0, held: 2 });
  });

  it("is refused when a document that kept part of the effect has finished since", async () => {
    const { ctx, create, finish, rested } = await signing();
    const document = await create();
    const shown = await rested(await fileRequest(ctx, STORE, { subject: "ada@example.com" }, "requester"));

    await finish(document, "void");

    await expect(approveAs(ctx, shown)).rejects.toMatchObject({ code: "effect_changed" });
  });

  it("stands through unrelated holds, and through new data under the same hold", async () => {
    const { ctx, put, hold, ask, rested } = await story();
    await hold({ subject: ADA });
    const shown = await ask([ADA]);

    await releaseHold(ctx, "s", (await hold({ id: "other" })).id, "counsel");
    await hold({ subject: BOB });
    await put("newer", [ADA]);

    await approveAs(ctx, shown);
    expect((await rested(shown)).status).toBe("held");
  });
});
