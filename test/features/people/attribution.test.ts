import { describe, expect, it } from "vitest";
import { attribute } from "../../../lib/features/people/attribute.ts";
import { listAbout, listUnattributed } from "../../../lib/features/people/holdings.ts";
import { ADA, BOB, damageableStore } from "../backups/damaged-store.ts";
import { newPath } from "../transfer/fixtures.ts";

async function story() {
  const world = await damageableStore();
  const { ctx, store } = world;
  const scan = await store.save("scan", "a scanned letter");
  await store.save("summary", "its summary", { dependencies: [scan] });
  await store.save("other", "someone else's", { about: [BOB], dependencies: [await store.save("terms", "terms")] });
  const idsOf = ({ items }) => items.map(({ id }) => id);
  return {
    ...world,
    scan,
    link: () => attribute(ctx, "s", scan, [ADA]),
    about: async (who) => idsOf(await listAbout(ctx, "s", who)),
    unattributed: async () => idsOf(await listUnattributed(ctx, "s")),
  };
}

describe("an attribution", () => {
  it("takes a revision and what derives from it off the list of unattributed ones", async () => {
    const { link, about, unattributed } = await story();
    expect(await unattributed()).toEqual(["scan", "summary", "terms"]);

    await link();

    expect([await unattributed(), await about(ADA)]).toEqual([["terms"], ["scan", "summary"]]);
  });

  it.each(["in the tail", "packed", "restored from a bundle"])("lets an erasure reach them when %s", async (state) => {
    const { store, link, lose, ids, traces } = await story();
    await link();
    if (state === "packed") await store.cleanup();
    if (state === "restored from a bundle") {
      const path = newPath();
      await store.backupTo(path);
      lose();
      await store.restoreFrom(path);
    }

    const request = await store.forget({ subject: ADA }, { approve: true });

    expect([await ids(), traces("scanned")]).toEqual([["other", "terms"], []]);
    expect((await store.registerEntry(request)).people).toMatchObject([{ outcome: "erased", removed: 2 }]);
  });

  it("is honoured when it arrives during the person's erasure", async () => {
    const { store, link, before, ids } = await story();
    await store.save("chat", "a chat", { about: [ADA] });
    before("seal", link);

    await store.forget({ subject: ADA }, { approve: true });

    expect(await ids()).toEqual(["other", "terms"]);
  });

  it("brings the revision under a hold on the person", async () => {
    const { store, link } = await story();
    await link();
    await store.hold({ subject: ADA });

    expect((await store.forget({ ids: ["scan"] }, { approve: true })).status).toBe("held");
  });

  it("goes with its revision, and leaves the person", async () => {
    const { store, link, traces } = await story();
    await link();

    await store.forget({ ids: ["scan"] }, { approve: true });

    expect([(await store.person(ADA)).status, traces("attribution/")]).toEqual(["present", []]);
  });

  it("is refused for a forgotten revision and for an erased person", async () => {
    const { ctx, store, scan, link } = await story();
    await store.forget({ subject: BOB }, { approve: true });
    await expect(attribute(ctx, "s", scan, [BOB])).rejects.toMatchObject({ code: "subject_erased" });

    await store.forget({ ids: ["scan"] }, { approve: true });
    await expect(link()).rejects.toMatchObject({ code: "forgotten" });
  });
});
