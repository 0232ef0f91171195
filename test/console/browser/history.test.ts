import { readFile } from "node:fs/promises";
import { decodeJwt } from "jose";
import { expect, it } from "vitest";
import { saveDocument } from "../../../lib/cli/demo/sample-documents.ts";
import { createDocument } from "../../../lib/features/evidence/events.ts";
import { finishDocument } from "../../../lib/features/evidence/finish.ts";
import { recordMessage } from "../../../lib/features/evidence/messages.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { setLimits } from "../../../lib/store/access/stores.ts";
import { button, confirmWith, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

const chats = (period: string) => ({ prefixes: [{ prefix: "chat/", period }] });

async function addPeriod(page, amount: string, unit: string) {
  await button(page, "Add a period").click();
  await page.getByLabel("Ids that start with").fill("chat/");
  await page.getByLabel("Keep for").fill(amount);
  await page.getByLabel("Unit").selectOption(unit);
  await button(page, "Continue").click();
}

it("tells events apart, each with its actor, counts, request and receipt", async () => {
  const { ctx, store, openAs } = await setUp();
  await saveDocument(store, 1, "completed");
  for (const id of ["chat/1", "chat/2", "draft"]) await store.save(id, id);
  const forget = await store.forget({ prefix: "chat/" }, { approve: true });
  await store.delete("draft");
  await store.cleanup();
  await store.save("late", "text");
  await store.backup();
  await ctx.content.purge(`images/${store.name}/`, (key) => key.includes("/tail/"));
  await store.restore("latest");
  await store.setRetention(chats("30d"), { confirm: true });
  await store.hold({ everything: true });
  const page = await openAs(["audit"], "journal");
  const row = (text: string | RegExp) => page.getByRole("row").filter({ hasText: text });

  await expectText(row(/Forget/), "Removed 2 revisions. Generation 2 began.");
  await expectText(row("Deletion pass"), "Removed 1 revision.");
  await expectText(row("Cleanup"), "Repacked the store");
  await expectText(row("Restore"), /(Added|Repaired) 1 object/);
  await expectText(row("Retention change"), "Ids that start with chat/: from no period to 30 days.");
  await inspect(page, "journal-events");
  const [download] = await Promise.all([page.waitForEvent("download"), button(row(/Forget/), "Receipt").click()]);
  expect(decodeJwt(await readFile(await download.path(), "utf8"))).toMatchObject({ request: forget.id });

  await button(row("Retention change"), "Only events of this actor").click();
  await expect.poll(() => row("Deletion pass").count()).toBe(0);
  await row(/Forget/)
    .getByRole("link")
    .click();
  expect(page.url()).toContain(forget.id);
  await page.goBack();
  await expectText(page, "Only by");
});

it("filters the whole journal, and not only what is on the screen", { timeout: 120_000 }, async () => {
  const { ctx, store, openAs } = await setUp();
  await store.save("note", "text");
  await store.forget({ ids: ["note"] }, { approve: true });
  for (let change = 1; change <= 1050; change++) await setLimits(ctx, store.name, { maxDecisions: change });
  const page = await openAs(["audit"], "journal");
  await expectText(page, "Limit of records in a stream: from 1,049 to 1,050");
  await button(page, "Show more").click();
  await expect.poll(() => page.getByRole("table").getAttribute("aria-rowcount")).toBe("201");

  await page.getByLabel("Only new generations").check();
  await expectText(page, "Removed 1 revision. Generation 2 began.");
  await page.getByLabel("Kind").selectOption("restore");
  await expectText(page, "No event matches.");
  await page.getByLabel("Kind").selectOption("forget");
  await page.getByLabel("Last day").fill(new Date().toISOString().slice(0, 10));
  await expectText(page, "Removed 1 revision.");
  await page.getByLabel("Last day").fill("2020-01-01");
  await expectText(page, "No event matches.");
});

it("shows the old and the new period of a prefix that has one, and keeps both in the history", async () => {
  const { store, openAs } = await setUp();
  await store.save("chat/1", "text");
  await store.setRetention(chats("30d"), { confirm: true });
  const page = await openAs(["admin"], "retention");

  await addPeriod(page, "2", "y");
  await expectText(page, "This replaces the prefix’s period");
  await expectText(page.getByRole("dialog"), "Ids that start with chat/: from 30 days to 2 years.");
  expect(await store.retention()).toMatchObject(chats("30d"));
  await button(page, "Apply the change").click();

  const newest = page.getByRole("table", { name: "Changes" }).locator("[aria-rowindex='2']");
  await expectText(newest, "from 30 days to 2 years.");
  await expectText(newest, "you");
  await expectText(page, "The next sweep of this store is due on");
});

it("counts the messages that fall due with a change, and then shows what the sweep redacted", async () => {
  const { ctx, store, openAs } = await setUp();
  await store.create();
  const past = { ...ctx, clock: { ...ctx.clock, now: () => Date.now() - 400 * DAY } };
  const signers = [{ name: "Sample Signer", address: "signer@example.com" }];
  const { id } = await createDocument(past, store.name, { title: "Sample", text: "Terms", signers }, "app");
  await finishDocument(past, store.name, id, { outcome: "expired" }, "app");
  await recordMessage(
    past,
    store.name,
    { kind: "invitation", document: id, to: signers[0].address, body: "Hi" },
    "app",
  );
  await store.setRetention({ documents: "1y", ...chats("2y") }, { confirm: true });
  const page = await openAs(["admin", "audit"], "retention");

  await addPeriod(page, "10", "d");
  await expectText(page.getByRole("dialog"), "from 2 years to 10 days.");
  await expectText(page.getByRole("dialog"), "1 document, 1 message to erase");
  await inspect(page, "retention-replace");
  await confirmWith(page, "erase");
  await expectText(page.getByRole("table", { name: "Periods" }), "10 days");
  await store.waitFor((await store.sweep()).requests[0]);
  await page.reload();

  await expectText(page.getByRole("table", { name: "Sweeps" }), "Redacted 2 documents or messages");
  await inspect(page, "retention-history");
  await button(page, "Show").click();
  await inspect(page, "sweep-records");
  const link = page.getByRole("table", { name: "Redacted records" }).getByRole("link");
  expect(await link.getAttribute("href")).toContain(id);
});
