import { expect, it } from "vitest";
import { button, confirmWith, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

/** A person with a note in an accepted stream, who is held, and whose erasure awaits approval. */
async function heldErasure() {
  const { store, openAs } = await setUp();
  const note = await store.save("note", "a", { about: ["user-1"] });
  await store.accept("reviewed", { roots: [note], purpose: "p", key: "1", actor: "a", reason: "r", expected: null });
  const hold = await store.hold({ subject: "user-1" });
  const request = await store.forget({ subject: "user-1" });
  return { store, openAs, request, release: () => store.releaseHold(hold) };
}

it("approves nothing when a hold is released behind the dialog, and then shows the new effect", async () => {
  const { store, openAs, request, release } = await heldErasure();
  const page = await openAs(["approve"], `requests/${request.id}`);
  const dialog = page.getByRole("dialog");
  await button(page, "Approve and erase…").click();
  await expectText(dialog, "Erase 0 items now, and 4 when holds end?");
  await expectText(dialog, "reviewed");

  await release();
  await confirmWith(page, "erase");

  await expectText(page, "The effect has changed since you opened this page");
  expect((await store.request(request)).status).toBe("awaiting");
  await button(page, "Approve and erase…").click();
  await expectText(dialog, "Erase 4 items for good?");
  await inspect(page, "approval-with-stream");
  await confirmWith(page, "erase");
  await expectText(page, "The image that it replaced was deleted");
});

it("names the streams of a bulk approval, and asks again about the request that changed", async () => {
  const { store, openAs, request, release } = await heldErasure();
  await store.save("other", "b");
  const unchanged = await store.forget({ ids: ["other"] });
  const page = await openAs(["approve"], "requests");
  const dialog = page.getByRole("dialog");
  const figures = async () =>
    (
      await dialog
        .getByRole("row", { name: request.id.slice(-8) })
        .getByRole("cell")
        .allTextContents()
    ).slice(-2);
  await button(page, "Select all awaiting").click();
  await button(page, "Approve and erase…").click();
  await expect.poll(figures).toEqual(["0", "4"]);
  await expectText(dialog, "reviewed");

  await release();
  await confirmWith(page, "erase");

  await expectText(dialog, "The effect of 1 request has changed");
  expect(await figures()).toEqual(["4", "0"]);
  expect([(await store.request(request)).status, (await store.waitFor(unchanged)).status]).toEqual([
    "awaiting",
    "complete",
  ]);
  await inspect(page, "bulk-approval-changed");
  await confirmWith(page, "erase");
  await expect.poll(async () => (await store.request(request)).status).toBe("complete");
  await expect.poll(() => dialog.count()).toBe(0);
});

it("shows a fully held pass, and a repeated Forget, as having deleted nothing", async () => {
  const { store, openAs, request } = await heldErasure();
  await store.waitFor(await store.approve(request));
  await store.save("other", "b");
  await store.forget({ ids: ["other"] }, { approve: true });
  const repeat = await store.forget({ ids: ["other"] });

  const held = await openAs(["audit"], `requests/${request.id}`);
  const repeated = await openAs(["audit"], `requests/${repeat.id}`);

  await expectText(held, "no copy was deleted for it");
  await expectText(repeated, "No image had to be built");
  expect(await repeated.getByRole("list", { name: "Steps" }).getByRole("listitem").count()).toBe(2);
  await inspect(held, "receipt-held");
});
