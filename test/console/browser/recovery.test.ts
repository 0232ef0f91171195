import { expect, it, vi } from "vitest";
import { failed } from "../../../lib/kernel/errors/errors.ts";
import { button, confirmWith, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

it("refuses a retired backup, and salvages it without what was forgotten", async () => {
  const { ctx, store, openAs } = await setUp();
  await store.save("secret", "forget me");
  await store.save("survivor", "keep me");
  await store.backup();
  // A Forget replaces its store's backups, so a retired one is on offer only while a new one cannot be written.
  const fullDisk = vi.spyOn(ctx.backups, "put").mockRejectedValue(failed("storage_full", "The disk is full."));
  await store.approve(await store.forget({ ids: ["secret"] }));
  await expect.poll(() => fullDisk.mock.calls.length).toBeGreaterThan(0);

  const page = await openAs(["restore"], "backups");
  await expectText(page.getByRole("table"), "Retired");
  await button(page, "Restore…").click();
  await expectText(page.getByRole("alert"), /retired/);
  expect(await button(page, "Restore").isDisabled()).toBe(true);
  await inspect(page, "restore-refused");
  await page.getByLabel("Salvage it").check();
  await expectText(page, "Left out as forgotten");
  await button(page, "Salvage").click();

  await expectText(page, "Signature verified");
  await expectText(page, /Left out as forgotten\s*1 object/);
  await inspect(page, "salvaged");
  expect(await store.latest("secret")).toBeUndefined();
  expect(await store.latest("survivor")).toBeDefined();
  fullDisk.mockRestore();
});

it("places a hold, and erases what waited for it on release", async () => {
  const { store, openAs } = await setUp();
  await store.save("note", "a");
  const page = await openAs(["hold"], "holds");
  await expectText(page, "No hold is in force");

  await button(page, "Place a hold").click();
  await page.getByLabel("What to keep").selectOption("id");
  await page.getByLabel("Artifact id").fill("note");
  await page.keyboard.press("Enter");
  await button(page, "Release").waitFor();
  expect((await store.forget({ ids: ["note"] }, { approve: true })).status).toBe("held");
  await button(page, "Release").click();
  await confirmWith(page, "release");

  await expect.poll(() => store.latest("note")).toBeUndefined();
});

it("names what a restore repairs and loses, and deletes an unreadable object only once that is ticked", async () => {
  const { ctx, store, openAs } = await setUp();
  await store.save("price-list", "fragile");
  await store.backup();
  await store.save("order-17", "three ladders");
  await store.save("scrap", "canary");
  const spoil = async (text: string, edit: (body: Buffer) => void) => {
    for (const { key } of await ctx.content.list(`images/${store.name}/`)) {
      const body = await ctx.content.get(key);
      if (!body.includes(text)) continue;
      edit(body);
      await ctx.content.put(key, body);
      return key;
    }
  };
  for (const text of ["fragile", "three ladders"]) await spoil(text, (body) => body.write("#", body.indexOf(text)));
  const unreadable = await spoil("canary", (body) => body.fill("#", 0, 200));
  const row = (name: string) => page.getByRole("row").filter({ hasText: name });

  const page = await openAs(["restore"], "backups");
  await button(page, "Restore…").click();
  await expectText(page.getByRole("dialog"), unreadable);
  await expectText(row("price-list"), "Repaired");
  expect(await button(page, "Restore").isDisabled()).toBe(true);
  await inspect(page, "restore-give-up");
  await page.getByLabel("Delete them for good").check();
  await button(page, "Restore").click();

  await expectText(page, "Signature verified");
  await expectText(row("order-17"), "Lost");
  await expectText(row(unreadable), "Given up");
  await inspect(page, "restored-items");
  expect(await ctx.content.get(unreadable)).toBeUndefined();
});

it("restores although a gateway has cut the dry run short", async () => {
  const { store, openAs } = await setUp();
  await store.save("note", "a");
  await store.backup();
  const page = await openAs(["restore"], "backups");
  await page.route("**/backups/restore", (route) =>
    route.request().postDataJSON().dryRun ? route.fulfill({ status: 504 }) : route.continue(),
  );

  await button(page, "Restore…").click();
  await expectText(page, "The dry run gave no answer");
  await button(page, "Restore").click();

  await expectText(page, "Signature verified");
});
