import type { Locator, Page } from "playwright-core";
import { expect, it } from "vitest";
import { samplePerson, savePerson } from "../../../lib/cli/demo/sample-memory.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { button, downloaded, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

async function tabTo(page: Page, target: Locator) {
  await target.waitFor();
  for (let presses = 0; presses < 60; presses++) {
    if ((await target.and(page.locator(":focus")).count()) > 0) return;
    await page.keyboard.press("Tab");
  }
  throw new Error(`Tab does not reach ${target}.`);
}

it.each([
  ["approve", "Reject", "Reject the request", "rejected"],
  ["request", "Cancel request", "Cancel the request", "cancelled"],
])("lets the role %s choose “%s” by keyboard alone, and gives a receipt", async (role, label, confirm, status) => {
  const { store, openAs } = await setUp();
  await store.save("note", "a");
  const page = await openAs(["request"], "forget");
  await page.getByLabel("Email address or user id").first().fill(samplePerson(1));
  await page.keyboard.press("Enter");
  await button(page, "Request this Forget…").click();
  await button(page, "Send for approval").click();
  await expectText(page, "It waits for an approver");
  const decider = await openAs([role], "requests");

  for (const [target, key] of [
    [decider.getByRole("table").getByRole("link"), "Enter"],
    [button(decider, label), "Enter"],
    [decider.getByLabel("Reason"), "ArrowDown"],
    [button(decider, confirm), "Enter"],
  ] as const) {
    await tabTo(decider, target);
    await decider.keyboard.press(key);
  }

  await expectText(decider, `This request was ${status}`);
  await expectText(decider, "Signature verified");
  await expectText(decider.getByRole("region", { name: "Receipt" }), "identity was not verified");
});

it("extends an overdue request only by a notice that was given in time", async () => {
  const { store, openAs } = await setUp();
  await savePerson(store, 1, 1);
  const request = await store.forget({ subject: samplePerson(1) }, { receivedAt: Date.now() - 40 * DAY });
  const page = await openAs(["approve"], `requests/${request.id}`);
  const extend = async (daysAgo: number) => {
    await page
      .getByLabel("The person was told on")
      .fill(new Date(Date.now() - daysAgo * DAY).toISOString().slice(0, 10));
    await button(page, "Extend").click();
  };

  await button(page, "Extend deadline").click();
  await extend(2);
  await expectText(page, "a notice given before it was due");
  await inspect(page, "extension");
  await extend(20);

  await expectText(page, /^Extended$/);
});

it("gives an auditor the register and the sealed journal, and no decision", async () => {
  const { store, openAs } = await setUp();
  await savePerson(store, 1, 1);
  const request = await store.forget({ subject: samplePerson(1) });
  const page = await openAs(["audit"], "requests");

  expect(await downloaded(page, "Export for an auditor")).toContain(request.id);
  await page.getByRole("table").getByRole("link").click();
  await expectText(page, "It waits for an approver");
  expect(await page.getByRole("region", { name: "Decision" }).getByRole("button").count()).toBe(0);
  await page.getByRole("link", { name: "Journal" }).click();

  const lines = (await downloaded(page, "Export with its seal")).trim().split("\n");
  expect(JSON.parse(lines[0])).toMatchObject({ kind: "create" });
  expect(JSON.parse(lines.at(-1) ?? "")).toHaveProperty("seal");
});
