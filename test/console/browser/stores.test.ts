import { exec } from "node:child_process";
import { promisify } from "node:util";
import { describe, expect, inject, it } from "vitest";
import { connect } from "../../../lib/index.ts";
import { issueLocalToken } from "../../../lib/kernel/access/local-tokens.ts";
import { suiteServer } from "../../support/clients.ts";
import { expectText, inspect, suiteBrowser } from "./browser.ts";

const open = suiteBrowser();

/** A server of its own, since these tests are about all of its stores. */
function suiteInstallation() {
  const server = suiteServer(() => ({ consoleDirectory: inject("consoleDirectory") }));
  const openWith = async (...grants: string[]) => {
    const token = await issueLocalToken(server().runtime.ctx, { subject: "tester", grants, seconds: 3600 });
    return open(`${server().url}/#token=${token}`);
  };
  return { server, openWith };
}

describe("a first run", () => {
  const { server, openWith } = suiteInstallation();

  it("gives a command that works and a link, and notices the first save", async () => {
    const page = await openWith("*:owner");
    await expectText(page, "There is no store yet");
    await inspect(page, "stores-first-run");
    const link = await page.getByRole("link", { name: "the API’s description" }).getAttribute("href");
    expect(await (await fetch(server().url + link)).json()).toHaveProperty("paths");

    const command = (await page.locator("pre").textContent()).replace("TOKEN", await server().ownerToken());
    await promisify(exec)(command.replace("| forgetgate ", "| node --import tsx bin/forgetgate.ts "));

    await page.getByRole("link", { name: "acme" }).waitFor();
  });

  it("does not tell someone who cannot see a store that there is none", async () => {
    const [withNone, withOther] = [await openWith(), await openWith("other:audit")];

    await expectText(withNone, "You have no role yet");
    await expectText(withOther, "None of your stores exists yet");
    for (const page of [withNone, withOther]) expect(await page.getByText("There is no store").count()).toBe(0);
  });
});

describe("among 200 stores", () => {
  const { server, openWith } = suiteInstallation();

  it("puts those in need first, links each need, and asks about no single store", { timeout: 120_000 }, async () => {
    const { url, ownerToken, runtime } = server();
    const client = await connect(url, { token: ownerToken });
    const names = Array.from({ length: 200 }, (_, index) => `tenant-${String(index).padStart(3, "0")}`);
    await Promise.all(names.map((name) => client.store(name).save("note", "text")));
    const loseWrites = (name: string) => runtime.ctx.content.purge(`images/${name}/`, (key) => key.includes("/tail/"));
    await client.store("tenant-150").setRetention({ closedAt: Date.now() }, { confirm: true });
    await client.store("tenant-160").forget({ ids: ["note"] });
    const late = await client
      .store("tenant-170")
      .forget({ ids: ["note"] }, { regime: "gdpr", receivedAt: Date.UTC(2020, 0) });
    const blocked = await client.store("tenant-180").forget({ ids: ["note"] });
    await client.store("tenant-180").save("other", "text");
    await loseWrites("tenant-180");
    await client.store("tenant-180").approve(blocked);
    await expect.poll(async () => (await client.store("tenant-180").request(blocked)).status).toBe("blocked");
    await loseWrites("tenant-190");

    const page = await openWith("*:audit");
    await page.getByText("5 of 200 stores need attention.").waitFor();
    const rows = await page.locator("tbody tr[aria-rowindex]").allTextContents();
    expect(rows.slice(0, 6)).toEqual([
      expect.stringMatching(/^tenant-180Content lost1 request blocked/),
      expect.stringMatching(/^tenant-190Content lost/),
      expect.stringMatching(/^tenant-1701 request overdue1 request waitingWas due 1 Feb 2020/),
      expect.stringMatching(/^tenant-1601 request waiting/),
      expect.stringMatching(/^tenant-150Account closing/),
      "tenant-000No known need",
    ]);
    const loaded = String(await page.evaluate("performance.getEntriesByType('resource').map(({ name }) => name)"));
    expect(loaded).not.toContain("/v1/stores/");
    await inspect(page, "stores-in-need");

    await page.getByLabel("Filter stores").fill("17");
    await page.getByRole("link", { name: "1 request overdue" }).click();
    expect(page.url()).toContain(late.id);
    await page.goBack();
    await expect.poll(() => page.getByLabel("Filter stores").inputValue()).toBe("17");

    await expectText(await openWith("tenant-150:read", "tenant-001:read"), "1 of 2 stores needs attention.");
  });

  it("calls no store well while the needs cannot be fetched", async () => {
    const page = await openWith("*:audit");
    await page.route("**/v1/attention", (route) => route.abort());
    await page.reload();

    await expectText(page, "Not known yet");
    expect(await page.getByText("No known need").count()).toBe(0);
  });
});
