import { expect, it } from "vitest";
import { poolKindOf } from "../../../lib/storage/layout.ts";
import { button, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

const ALL_WELL = "nothing needs mending";

/** Changes one byte of a text wherever a bucket holds it. */
async function corrupt(content, store: string, text: string) {
  for (const { key } of [...(await content.list(`images/${store}/`)), ...(await content.list(`packs/${store}/`))]) {
    const bytes = await content.get(key);
    if (!bytes.includes(text)) continue;
    bytes[bytes.indexOf(text)] ^= 1;
    await content.put(key, bytes);
  }
}

it("never shows a backup with no packs as admitted, and advises an older one", async () => {
  const { ctx, store, openAs } = await setUp();
  await store.save("note", "text");
  const older = await store.backup();
  const newest = await store.backup();
  await ctx.backups.purge(`packs/${store.name}/${newest.id.split("@")[1]}/`, (key) => poolKindOf(key) === "pack");
  await ctx.content.purge(`images/${store.name}/`, (key) => key.includes("/tail/"));

  const page = await openAs(["restore"], "backups");
  await expectText(page.locator("[aria-rowindex='2']"), "Damaged");
  await expectText(page.locator("[aria-rowindex='3']"), "Admitted");
  await inspect(page, "backup-damaged");

  await page.getByRole("link", { name: "Status" }).click();
  await expectText(page, "are gone from the store");
  await expectText(page, `--from ${older.id}`);
  await expectText(page, `Managed backup ${newest.id} is damaged`);
  expect(await page.getByText(ALL_WELL).count()).toBe(0);
  await inspect(page, "status-damaged");

  await page.getByRole("link", { name: "Restore from a backup" }).first().click();
  await expectText(page, "Managed backups");
});

it("does not show a store that lost its recent writes as empty", async () => {
  const { ctx, store, openAs } = await setUp();
  await store.save("note", "text");
  await ctx.content.purge(`images/${store.name}/`, (key) => key.includes("/tail/"));

  await expectText((await openAs(["read"], "artifacts")).getByRole("alert"), "is missing");
});

it("shows an overdue request, and links to it", async () => {
  const { store, openAs } = await setUp();
  await store.save("note", "text");
  const request = await store.forget({ ids: ["note"] }, { regime: "gdpr", receivedAt: Date.UTC(2020, 0) });
  const page = await openAs(["audit"], "status");
  await expectText(page, "is past its due date");

  await page.getByRole("link", { name: "Open the request" }).click();

  expect(page.url()).toContain(`/requests/${request.id}`);
});

it("stops saying that all is well once a check finds changed bytes, and lists a known loss apart", async () => {
  const { ctx, store, openAs } = await setUp();
  await store.save("note", "text");
  await store.backup();
  await store.save("order", "three crates");
  await corrupt(ctx.content, store.name, "three crates");
  const page = await openAs(["audit"], "status");
  await expectText(page, ALL_WELL);

  await button(page, "Check every byte").click();
  await expectText(page.getByRole("table", { name: "Damage" }), "order");
  await expectText(page, "Changed or missing bytes were found");

  await store.restore("latest");
  await button(page, "Check every byte").click();
  await expectText(page.getByRole("table", { name: "Known losses" }), "order");
  await expectText(page, "none damaged");
  await expectText(page, "Records that are known to be lost: 1");
  await inspect(page, "status-known-loss");
});

it("shows what waits for a deletion pass, starts one, and shows a scrub that finds damage", async () => {
  const { ctx, store, openAs } = await setUp();
  await store.save("order", "three crates");
  await store.save("draft", "text");
  await store.delete("draft");
  const page = await openAs(["admin"], "status");
  await expectText(page, "1 deleted record is still stored");
  await expectText(page, "None has run yet");

  await button(page, "Clean up…").click();
  await button(page, "Clean up").click();
  await expect.poll(async () => (await store.upkeep()).deletions).toEqual({ stored: 0, passes: [] });
  await page.goBack();
  await expectText(page, "No deleted record waits");

  await corrupt(ctx.content, store.name, "three crates");
  await button(page, "Scrub now").click();
  await expectText(page.getByRole("region", { name: "Scrub" }), "Found damage");
  await expectText(page, "Changed or missing bytes were found");
  await inspect(page, "status-scrub");
});

it("checks every byte of a backup, and marks one in which a byte has changed", async () => {
  const { ctx, store, openAs } = await setUp();
  await store.save("order", "three crates");
  await store.backup();
  const page = await openAs(["audit"], "backups");
  await button(page, "Check").click();
  await expectText(page, "1 object read, and none damaged");
  await page.keyboard.press("Escape");

  await corrupt(ctx.backups, store.name, "three crates");
  await button(page, "Check").click();
  await expectText(page.getByRole("table", { name: "Damage" }), "order");
  await inspect(page, "backup-check");
  await page.keyboard.press("Escape");

  await expectText(page.getByRole("table", { name: "Backups" }), "Damaged");
});
