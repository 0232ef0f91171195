import { expect, it } from "vitest";
import { saveDocument } from "../../../lib/cli/demo/sample-documents.ts";
import { inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

const ROWS = 200;
const LONG = "unbroken".repeat(12);

it("fits every page of the menu to a laptop and a phone, with many rows and long text", {
  timeout: 300_000,
}, async () => {
  const { store, openAs } = await setUp();
  const ids = Array.from({ length: ROWS }, (_, turn) => `chat/${turn}/${LONG}`);
  await store.saveMany(ids.map((id, turn) => ({ id, content: "a", about: [`user-${turn}`] })));
  await store.addDestination("a-warehouse-with-quite-a-long-name");
  for (const id of ids.slice(0, 20)) await store.hold({ id });
  for (const turn of [1, 2, 3]) await saveDocument(store, turn, "completed");
  await store.setRetention({ prefixes: [{ prefix: "chat/", period: "7d" }] }, { confirm: true });
  await store.forget({ subject: "user-50" }, { approve: true });
  await store.backup();
  for (const [turn, id] of ids.slice(60).entries()) {
    const receivedAt = Date.now() - turn * 86_400_000;
    await store.forget(
      { ids: [id] },
      { ticket: `PRIVACY-2030-${turn}-${turn % 3 ? "" : LONG}`, regime: "gdpr", receivedAt },
    );
  }
  // This zone has one of the longest names.
  const page = await openAs(["owner"], "status", { timezoneId: "Australia/Adelaide" });
  const links = page.getByRole("navigation", { name: "Pages" }).locator("a[href^='/stores/']");
  await links.first().waitFor();
  expect(await links.count()).toBeGreaterThan(10);

  for (const link of await links.all()) {
    await link.click();
    await expect.poll(() => link.getAttribute("aria-current")).toBe("page");
    await inspect(page, `crowded-${(await link.getAttribute("href")).split("/").at(-1)}`);
  }
});
