import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { collect } from "../../../lib/client/calls/pages.ts";
import { issueLocalToken } from "../../../lib/kernel/access/local-tokens.ts";
import { button, confirmWith, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

async function replaceInFiles(dir: string, text: string, replacement: string) {
  const entries = await readdir(dir, { recursive: true, withFileTypes: true });
  for (const entry of entries.filter((each) => each.isFile())) {
    const path = join(entry.parentPath, entry.name);
    const bytes = await readFile(path, "latin1");
    if (bytes.includes(text)) await writeFile(path, bytes.replace(text, replacement), "latin1");
  }
}

it("names damage that blocks a Forget, and erases it too after a second approval", async () => {
  const { dir, store, openAs } = await setUp();
  await store.save("note", "a");
  await store.save("bystander", "INTACT BYTES");
  const request = await store.forget({ ids: ["note"] });
  await replaceInFiles(dir, "INTACT BYTES", "BROKEN BYTES");
  await store.approve(request);
  const page = await openAs(["approve"], `requests/${request.id}`);

  await expectText(page, "Damaged data blocks this Forget");
  await inspect(page, "request-damaged");
  await button(page, "Preview erasing the damaged items too").click();
  await expectText(page.getByRole("table", { name: "Items" }), "bystander");
  await button(page, "Approve and erase…").click();
  await confirmWith(page, "erase");

  await expectText(page, "Signature verified");
  expect(await store.latest("bystander")).toBeUndefined();
});

it("rests while no backup can be written, and finishes when told to try again", async () => {
  const { ctx, store, openAs } = await setUp();
  await store.save("note", "a");
  await store.save("survivor", "b");
  await store.backup();
  const fullDisk = vi.spyOn(ctx.backups, "put").mockRejectedValue(Object.assign(new Error(), { code: "ENOSPC" }));
  onTestFinished(() => fullDisk.mockRestore());
  const request = await store.approve(await store.forget({ ids: ["note"] }));
  const page = await openAs(["approve"], `requests/${request.id}`);

  await expectText(page, "The disk is full");
  const tries = fullDisk.mock.calls.length;
  await expectText(page, "Disposal blocked");
  await inspect(page, "request-blocked");
  expect(await page.locator(".mantine-Loader-root").count()).toBe(0);
  expect(fullDisk.mock.calls.length).toBe(tries);
  fullDisk.mockRestore();
  await button(page, "Try again now").click();

  await expectText(page, "Signature verified");
});

it("files one request when a reply is lost and the form is sent again", async () => {
  const { store, openAs } = await setUp();
  await store.save("note", "a");
  const page = await openAs(["request"], "forget");
  await page.getByText("An artifact", { exact: true }).click();
  await page.getByLabel("Artifact id").first().fill("note");
  await page.keyboard.press("Enter");
  await button(page, "Request this Forget…").click();
  await page.route("**/v1/**", async (route) => {
    await route.fetch();
    await route.abort();
  });

  await button(page, "Send for approval").click();
  await expectText(page.getByRole("dialog"), "Could not reach");
  await inspect(page, "lost-reply");
  await page.unrouteAll({ behavior: "wait" });
  await button(page, "Send for approval").click();

  await expectText(page, "It waits for an approver");
  expect(await collect(store.requests())).toHaveLength(1);
});

it("warns of an effect that changed while the connection was down", async () => {
  const { store, openAs } = await setUp();
  const note = await store.save("note", "a");
  const request = await store.forget({ ids: ["note"] });
  const page = await openAs(["approve"], `requests/${request.id}`);
  await expectText(page, "Approval erases 1 item");

  await page.context().setOffline(true);
  await expectText(page, "Could not reach");
  await store.save("late", "b", { dependencies: [note] });
  await page.context().setOffline(false);

  await expectText(page, "The effect has changed since you opened this page");
});

it("keeps an approval dialog and what was typed in it through a failed poll", async () => {
  const { store, openAs } = await setUp();
  await store.save("note", "a");
  const request = await store.forget({ ids: ["note"] });
  const page = await openAs(["approve"], `requests/${request.id}`);
  await button(page, "Approve and erase…").click();
  await page.getByLabel("Type “erase” to confirm").fill("erase");

  await page.route("**/v1/**", (route) => route.abort());
  await expectText(page, "Could not reach");
  expect(await page.locator("[inert] [aria-label=Decision]").count()).toBe(1);
  await inspect(page, "failed-poll");
  await page.unrouteAll({ behavior: "wait" });
  await button(page.getByRole("dialog"), "Erase 1 item").click();

  await expect.poll(async () => (await store.request(request)).status).toBe("complete");
});

it("takes a page away when a poll is refused", async () => {
  const { store, openAs } = await setUp();
  await store.save("note", "a");
  const request = await store.forget({ ids: ["note"] });
  const page = await openAs(["approve"], `requests/${request.id}`);
  await button(page, "Approve and erase…").click();
  const reader = await openAs(["read"], "artifacts");
  await expectText(reader, "note");
  const token = await reader.evaluate(`sessionStorage.getItem("forgetgate.token")`);

  await page.evaluate(`sessionStorage.setItem("forgetgate.token", "${token}")`);

  await expectText(page, "Refused");
  expect([await page.getByRole("dialog").count(), await page.getByText("Approval erases").count()]).toEqual([0, 0]);
});

it("approves nothing once the token has expired, and asks for a new link", async () => {
  const { url, ctx, store, open } = await setUp();
  await store.save("note", "a");
  const request = await store.forget({ ids: ["note"] });
  const terms = { subject: "approver", grants: [`${store.name}:approve`], seconds: 3600 };
  const page = await open(
    `${url}/stores/${store.name}/requests/${request.id}#token=${await issueLocalToken(ctx, terms)}`,
  );
  await button(page, "Approve and erase…").click();
  const earlier = { ...ctx, clock: { ...ctx.clock, now: () => ctx.clock.now() - 2 * 3600_000 } };

  await page.evaluate(`sessionStorage.setItem("forgetgate.token", "${await issueLocalToken(earlier, terms)}")`);
  await confirmWith(page, "erase");

  await expectText(page, "Your link has expired");
  expect((await store.request(request)).status).toBe("awaiting");
});
