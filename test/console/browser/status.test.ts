import { expect, it } from "vitest";
import { poolKindOf } from "../../../lib/storage/layout.ts";
import { button, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

const ALL_WELL = "nothing needs attention";

/** Changes one byte of a text wherever a store's content holds it. */
async function corrupt({ content }, store: string, text: string) {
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
});

it("does not show a store that lost its recent writes as empty", async () => {
  const { ctx, store, openAs } = await setUp();
  await store.save("note", "text");
  await ctx.content.purge(`images/${store.name}/`, (key) => key.includes("/tail/"));

  await expectText((await openAs(["read"], "artifacts")).getByRole("alert"), "is missing");
});

it("shows an overdue request", async () => {
  const { store, openAs } = await setUp();
  await store.save("note", "text");
  await store.forget({ ids: ["note"] }, { regime: "gdpr", receivedAt: Date.UTC(2020, 0) });

  await expectText(await openAs(["audit"], "status"), "is past its due date");
});

it("stops saying that all is well once a check finds changed bytes, and lists a known loss apart", async () => {
  const { ctx, store, openAs } = await setUp();
  await store.save("note", "text");
  await store.backup();
  await store.save("order", "three crates");
  await corrupt(ctx, store.name, "three crates");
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
