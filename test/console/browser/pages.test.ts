import { existsSync } from "node:fs";
import { afterAll, beforeAll, expect, inject, it } from "vitest";
import { type DemoServer, type SampleRole, serveDemo } from "../../../lib/cli/demo/serve-demo.ts";
import { button, expectText, inspect, suiteBrowser } from "./browser.ts";

let demo: DemoServer;
beforeAll(async () => {
  demo = await serveDemo({ consoleDirectory: inject("consoleDirectory") });
});
afterAll(async () => {
  await demo.close();
  expect(existsSync(demo.runtime.dir)).toBe(false);
});
const open = suiteBrowser();

const openAs = async (role: SampleRole, path: string) => open(`${demo.url}${path}#token=${await demo.tokenOf(role)}`);

it.each([
  ["sample-assistant/requests", "SAMPLE-1043"],
  ["sample-assistant/forget", "What should be forgotten?"],
  ["sample-assistant/holds", "chat/007-20"],
  ["sample-assistant/outside", "Data to erase by hand in analytics-warehouse"],
  ["sample-assistant/artifacts", "chat/002-01"],
  ["sample-assistant/retention", "chat/002-01"],
  ["sample-assistant/backups", "Admitted"],
  ["sample-assistant/journal", "The store was created"],
  ["sample-assistant/activity", "Rejected"],
  ["sample-assistant/status", "Object limit"],
  ["sample-signing/documents", "Redacted"],
])("shows the sample data at %s, accessibly", async (path, text) => {
  const page = await openAs("owner", `/stores/${path}`);
  await expectText(page, text);
  await inspect(page, path.split("/")[1]);
});

it("leads from the stores to a preview with holds, other people and outside copies", async () => {
  const page = await openAs("approver", "/");
  await expectText(page, /requests? waiting/);
  await inspect(page, "stores");

  await page.getByRole("link", { name: "sample-assistant" }).click();
  await page.getByRole("row", { name: "SAMPLE-1046" }).getByRole("link").click();

  await expectText(page, "Shared with 4 other people");
  await expectText(page, "1 item on hold");
  await expectText(page, "analytics-warehouse must be erased by hand");
  await page.setViewportSize({ width: 1440, height: 1460 });
  await inspect(page, "preview");
});

it.each([
  ["On hold", "Part of this request is on hold"],
  ["Rejected", "It erased nothing"],
])("explains a request that is %s", async (status, text) => {
  const page = await openAs("owner", "/stores/sample-assistant/requests");
  await page.getByRole("row", { name: status }).getByRole("link").first().click();
  await expectText(page, text);
  await expectText(page, "Signature verified");
  await inspect(page, `request-${status.split(" ").at(-1)?.toLowerCase()}`);
});

it("lets a browser keep the console's files, but no page", async () => {
  const index = await fetch(demo.url);
  const script = await fetch(demo.url + /\/assets\/[^"]+\.js/.exec(await index.text()));

  expect(index.headers.get("cache-control")).toBe("no-store");
  expect(script.headers.get("cache-control")).toContain("immutable");
  expect(script.headers.get("content-encoding")).toBe("gzip");
  expect((await fetch(`${demo.url}/assets/absent.js`)).headers.get("cache-control")).toBe("no-store");
});

it("shows an artifact's lineage and a document's record", async () => {
  const page = await openAs("requester", "/stores/sample-assistant/artifacts");
  await button(page, "chat/002-01").click();
  await page.getByRole("tab", { name: "Derived from it" }).click();
  await expectText(page.getByRole("row", { name: "profile/002" }), "Indirect");
  await inspect(page, "lineage");

  await page.goto(`${demo.url}/stores/sample-signing/documents`);
  await page.getByRole("row", { name: "Sample Signer 2" }).getByRole("link").click();
  await page.getByRole("region", { name: "Evidence" }).waitFor();
  await expectText(page, "Sample Signer 2");
  expect(await button(page, "Redact…").count()).toBe(0);
  await inspect(page, "document");
  await page.getByRole("region", { name: "Evidence" }).getByRole("link").click();
  await expectText(page, "Matches.");
  await inspect(page, "verify");
});

it("offers a role only its own pages", async () => {
  const page = await openAs("approver", "/stores/sample-assistant/journal");

  await expectText(page, "Your roles in this store do not include this page");
  expect(await page.getByRole("navigation").getByRole("link").allTextContents()).toEqual([
    "Requests",
    "Legal holds",
    "Outside copies",
    "People",
    "Activity",
    "Status",
    "Verify a document",
  ]);
});

it("says why a page failed, and recovers when the connection is back", async () => {
  const page = await openAs("owner", "/stores/sample-assistant/status");
  await expectText(page, "Object limit");

  await page.context().setOffline(true);
  await page.getByRole("link", { name: "Backups" }).click();
  await expectText(page.getByRole("alert"), "Could not reach");
  await inspect(page, "error");
  await page.context().setOffline(false);

  await expectText(page, "Admitted");
});

it("asks for a sign-in link when the token is bad, and takes one pasted over the page", async () => {
  const page = await open(`${demo.url}/#token=not-a-token`);
  await expectText(page, "Your link has expired");
  await inspect(page, "sign-in");

  await page.goto(`${demo.url}/#token=${await demo.tokenOf("owner")}`);
  await button(page, "Sign out").click();

  await expectText(page, "Open the sign-in link");
});

it("loads neither the console nor the graph for the public page", async () => {
  const page = await open(`${demo.url}/verify`);
  await expectText(page, "Verification code");

  const loaded = String(await page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)"));

  expect(loaded).toMatch(/verify-page-/);
  expect(loaded).not.toMatch(/assets\/(console|effect-graph)-/);
});
