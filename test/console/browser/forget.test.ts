import { expect, it } from "vitest";
import { samplePerson, savePerson } from "../../../lib/cli/demo/sample-memory.ts";
import { connect, verifyReceipt } from "../../../lib/index.ts";
import { button, confirmWith, downloaded, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

it("takes a request from one person, an approval from another, and gives a receipt that verifies", async () => {
  const { url, store, openAs } = await setUp();
  await savePerson(store, 1, 2);
  await savePerson(store, 2, 2);

  const requester = await openAs(["request", "approve"], "forget");
  await requester.getByLabel("Email address or user id").first().fill("user-001");
  await requester.keyboard.press("Enter");
  await expectText(requester, "Derived from chat/001-01");
  await inspect(requester, "forget-draft");
  await button(requester, "Request this Forget…").click();
  await requester.getByLabel("Ticket").fill("T-1");
  await inspect(requester, "forget-filing");
  await button(requester, "Send for approval").click();
  await expectText(requester, "someone else must approve it");
  expect(await button(requester, "Approve and erase…").count()).toBe(0);
  expect(requester.url()).not.toMatch(/token|user-001/);

  const approver = await openAs(["approve"], `requests/${requester.url().split("/").at(-1)}`);
  await button(approver, "Approve and erase…").press("Enter");
  expect(await button(approver, /^Erase \d+ items$/).isDisabled()).toBe(true);
  await inspect(approver, "approve");
  await confirmWith(approver, "erase");
  await expectText(approver, "Signature verified");
  await expectText(requester, "People: 1 erased");
  await inspect(approver, "receipt");

  const keys = await (await connect(url)).call("jwks", {});
  const receipt = await verifyReceipt(await downloaded(approver, "Download receipt"), keys);
  expect(receipt.approved?.by).not.toBe(receipt.requested.by);
  expect(await store.latest("profile/001")).toBeUndefined();
  expect(await store.latest("profile/002")).toBeDefined();
});

it("approves nothing that the approver was not shown", async () => {
  const { store, openAs } = await setUp();
  const note = await store.save("note", "a");
  const request = await store.forget({ ids: ["note"] });
  const page = await openAs(["approve"], `requests/${request.id}`);
  await button(page, "Approve and erase…").click();

  await store.save("late", "b", { dependencies: [note] });
  await store.explain(request);
  await confirmWith(page, "erase");

  await expectText(page, "The effect has changed since you opened this page");
  expect(await page.getByRole("dialog").count()).toBe(0);
  expect((await store.request(request)).status).toBe("awaiting");
});

it("lists only the addition once an approved effect has grown", async () => {
  const { store, openAs } = await setUp();
  const note = await store.save("note", "a");
  const request = await store.forget({ ids: ["note"] });
  await store.save("late", "b", { dependencies: [note] });
  await store.waitFor(await store.approve(request));

  const page = await openAs(["approve"], `requests/${request.id}`);

  await expectText(page, "This has grown by 1 item");
  expect(await page.getByRole("table", { name: "Items" }).getByRole("button").allTextContents()).toEqual(["late"]);
  await inspect(page, "grown");
});

it("previews an uploaded list, and names a bad row", async () => {
  const { store, openAs } = await setUp();
  await savePerson(store, 1, 1);
  const page = await openAs(["request"], "forget");
  await page.getByText("A list of people").click();
  const upload = (text: string) =>
    page
      .locator("input[type=file]")
      .setInputFiles({ name: "people.csv", mimeType: "text/csv", buffer: Buffer.from(text) });

  await upload(`Name;Email\nOne;${samplePerson(1)}\nTwo;not an address\nThree;${samplePerson(3)}`);
  await expectText(page, /Row 3 .* is not one email address/);
  await upload(`Name;Email\nOne;${samplePerson(1)}\nThree;${samplePerson(3)}`);

  await expectText(page.getByRole("row", { name: samplePerson(3) }), "Nothing found");
  await inspect(page, "forget-list");
});

it("approves several requests at once", async () => {
  const { store, openAs } = await setUp();
  for (const person of [1, 2, 3]) {
    await savePerson(store, person, 1);
    await store.forget({ subject: samplePerson(person) });
  }
  const page = await openAs(["approve"], "requests");

  await button(page, "Select all awaiting").click();
  await button(page, "Approve and erase…").click();
  await inspect(page, "bulk-approval");
  await confirmWith(page, "erase");

  await expect.poll(() => page.getByText("1 erased").count()).toBe(3);
});

it("shows markup in an id or a reason as text", async () => {
  const { store, openAs } = await setUp();
  const markup = "<img src=x><b>bold";
  await store.save(markup, "a");
  const request = await store.forget({ ids: [markup] }, { reason: markup });

  const page = await openAs(["audit"], `requests/${request.id}`);

  await expect.poll(() => page.getByText(markup).count()).toBe(3);
  expect(await page.locator("main img, main b").count()).toBe(0);
});

it("keeps an id of 1,000 characters within the page", async () => {
  const { store, openAs } = await setUp();
  await store.save("W".repeat(1000), "a");
  const page = await openAs(["request", "read"], "forget");
  const overflow = () => page.evaluate("document.documentElement.scrollWidth - innerWidth");

  await page.getByText("An artifact", { exact: true }).click();
  await page.getByLabel("Artifact id").first().fill("W");
  await page.getByRole("option").waitFor();
  expect(await overflow()).toBe(0);
  await page.getByRole("option").click();
  await button(page, "Preview").click();

  await expectText(page, "Named in the request");
  expect(await overflow()).toBe(0);
  await inspect(page, "long-id");
});

it("previews the ids with a prefix, and files the request", async () => {
  const { store, openAs } = await setUp();
  for (const id of ["thread/1", "thread/2", "other"]) await store.save(id, id);
  const page = await openAs(["request", "read"], "forget");

  await page.getByText("A prefix", { exact: true }).click();
  await page.getByLabel("Start of the ids").first().fill("thread/");
  await button(page, "Preview").click();
  await expectText(page, "Named in the request");
  await inspect(page, "prefix");
  await button(page, "Request this Forget…").click();
  await button(page, "Send for approval").click();

  await page.waitForURL(/requests/);
  await expectText(page, "thread/2");
});

it("draws a few boxes and rows for 10,000 items, and finds any of them", async () => {
  const { store, openAs } = await setUp();
  const source = await store.save("source", "a");
  for (let start = 0; start < 9999; start += 909) {
    const ids = Array.from({ length: 909 }, (_, index) => `${["chunk", "index", "cache"][index % 3]}/${start + index}`);
    await store.saveMany(ids.map((id) => ({ id, content: id, dependencies: [source] })));
  }
  const request = await store.forget({ ids: ["source"] });

  const page = await openAs(["approve"], `requests/${request.id}`);

  await expectText(page, "10,000 of 10,000 items");
  await button(page, /^cache\/… 3,333 items/).click();
  await expectText(page, "3,333 of 10,000 items");
  expect(await page.getByRole("row").count()).toBeLessThan(50);
  await inspect(page, "preview-large");
  await page.getByLabel("Filter items").fill("/9998");
  await button(page, "cache/9998").click();
  await expectText(page.getByRole("dialog"), "Derived from source");
});
