import { expect, it, onTestFinished } from "vitest";
import { button, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

const many = (length: number, item: (turn: number) => object) =>
  Array.from({ length }, (_, turn) => ({ content: "a", ...item(1000 + turn) }));

async function find(page, text: string) {
  await page.getByLabel("Part of an id").fill(text);
  await button(page, "Find").click();
}

it("finds any part of an id in any case, with a total, the latest marked, and no internal rows", async () => {
  const { store, openAs } = await setUp();
  await store.saveMany(many(300, (turn) => ({ id: `chat/${turn}/${"long-".repeat(turn % 30)}`, about: ["user-1"] })));
  for (const content of ["old", "newer"]) await store.save("profile/Ada", content);
  const page = await openAs(["read"], "artifacts");
  await expectText(page, "302 revisions of 301 ids");
  await inspect(page, "artifacts-many");

  await find(page, "aDA");
  await expectText(page, "2 revisions of 1 id");
  await expectText(page.getByRole("row", { name: "3 bytes" }), "Earlier");
  await expectText(page.getByRole("row", { name: "5 bytes" }), "Latest");
  await page.getByLabel("How to match").selectOption("prefix");
  await expectText(page, "Nothing matches.");

  await find(page, "forgetgate/");
  await expectText(page, "0 revisions");
  await page.getByLabel("Include Forgetgate’s own records").check();
  await expectText(page.getByRole("table"), /^Person /);
});

it("searches and counts a store that one call does not cover", async () => {
  const { ctx, store, openAs } = await setUp();
  await store.saveMany(many(200, (turn) => ({ id: `chat/${turn}` })));
  const { tuning } = ctx;
  Object.assign(ctx, { tuning: { ...tuning, catalogBlockRows: 1 } });
  onTestFinished(() => void Object.assign(ctx, { tuning }));
  const page = await openAs(["read"], "artifacts");

  await expectText(page, "At least 40 revisions");
  await button(page, "Count them all").click();
  await expectText(page, "200 revisions of 200 ids");
  await find(page, "1190");

  await expect.poll(() => page.getByRole("table").getByRole("button").allTextContents()).toEqual(["chat/1190"]);
});

it("takes a forgotten id off the screen, even from an open lineage", async () => {
  const { store, openAs } = await setUp();
  await store.save("secret", "a");
  await store.save("survivor", "b");
  const page = await openAs(["read"], "artifacts");
  await button(page, "secret").click();
  await expectText(page, "Made from (0)");

  await store.forget({ ids: ["secret"] }, { approve: true });

  await expectText(page, "This revision has been forgotten or deleted.");
  await expect.poll(() => page.content()).not.toContain("secret");
});

it("lists nothing that is deleted, and says that its bytes remain until the pass", async () => {
  const { store, openAs } = await setUp();
  await store.save("scrap", "a");
  await store.save("survivor", "b");
  await store.delete("scrap");

  const page = await openAs(["read"], "artifacts");
  await expectText(page, "a deletion pass has yet to remove: 1 revision");
  await expectText(page, "survivor");
  expect(await page.content()).not.toContain("scrap");
  await store.cleanup();
  await page.reload();

  await expectText(page, "1 revision of 1 id");
  expect(await page.getByText("deletion pass").count()).toBe(0);
});

it("goes past the first 1,000 of a lineage, and back to where it was", async () => {
  const { store, openAs } = await setUp();
  const source = await store.save("a-source", "a");
  await store.saveMany(many(1005, (turn) => ({ id: `summary/${turn}`, dependencies: [source] })));
  const page = await openAs(["read"], "artifacts");
  const dialog = page.getByRole("dialog");
  await button(page, "a-source").click();
  await page.getByRole("tab", { name: "Derived from it (1,005)" }).click();

  await button(dialog, "Further").click();
  await expectText(dialog, "1,001 to 1,005 of 1,005");
  await dialog.getByRole("table").getByRole("button").last().click();
  await expectText(dialog, "Made from (1)");
  await inspect(page, "lineage-step");
  await button(dialog, "Back").click();

  await expectText(dialog, "1,001 to 1,005 of 1,005");
  await inspect(page, "lineage-long");
});
