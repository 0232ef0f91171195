import { expect, it } from "vitest";
import { collect } from "../../../lib/client/calls/pages.ts";
import { DAY } from "../../../lib/kernel/common/time.ts";
import { answering, listen } from "../../features/outside/destination.ts";
import { backdated } from "./backdated.ts";
import { button, confirmWith, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";

const setUp = suiteConsole();

const urlAnswering = async (status: number) => (await listen(answering(status))).url;

it("shows a manual task as outstanding, everywhere, until it is done", async () => {
  const { store, openAs } = await setUp();
  await store.save("a", "a", { about: ["ada"] });
  await store.save("b", "b", { about: ["bob"] });
  await store.addDestination("crm");
  const done = await store.forget({ subject: "ada" }, { approve: true });
  await store.addDestination("newer", await urlAnswering(204));
  const next = await store.forget({ subject: "bob" });

  await expectText(await openAs(["audit"], `requests/${next.id}`), "1 outstanding copy");
  await expectText(await openAs(["audit"], "activity"), "Task outstanding");
  const page = await openAs(["audit", "admin"], "requests");
  await page.getByRole("radiogroup").getByText("Outstanding").click();
  await expectText(page, "By hand in crm");
  await page.getByRole("link", { name: done.id.slice(-8) }).click();
  await expectText(page, "This erasure is not finished");
  await expectText(page.getByRole("row", { name: "newer" }), "Not called");
  expect(await page.getByText(/^(Complete|Confirmed)$/).count()).toBe(0);
  await inspect(page, "request-with-task");
  await button(page, "Mark done").click();
  await button(page, "It has been erased").click();

  await expectText(page, /^Complete$/);
  await expectText(page, "Done by hand");
});

it("shows the task of a sweep or a deletion pass too, and counts both among the store's needs", async () => {
  const { ctx, store, openAs } = await setUp();
  await backdated(ctx, 3 * DAY, () => store.save("tmp/old", "a"));
  await store.save("deleted", "b");
  await store.addDestination("paper");
  await store.setRetention({ prefixes: [{ prefix: "tmp/", period: "1d" }] }, { confirm: true });
  await store.sweep();
  await ctx.workflow.idle();
  await store.delete("deleted");
  await store.cleanup();
  await ctx.workflow.idle();
  const page = await openAs(["admin"], "retention");

  await expectText(page.getByRole("table", { name: "Sweeps" }), "Task outstanding");
  await page.getByRole("link", { name: "Activity" }).click();
  await expectText(page.getByRole("row", { name: "Deletion" }), "Task outstanding");
  await page.getByRole("link", { name: "Status" }).click();
  await page.getByRole("link", { name: "See the tasks" }).click();
  await expectText(page, "Data to erase by hand in paper");
  await page.goto(new URL("/", page.url()).href);
  await page.getByRole("link", { name: "2 tasks to erase by hand" }).click();

  await expectText(page, "This erasure is not finished");
});

it("names and links a failing destination, and one that has not acknowledged", async () => {
  const { store, openAs } = await setUp();
  await store.save("a", "a", { about: ["ada"] });
  await store.addDestination("index", await urlAnswering(204));
  await store.addDestination("warehouse", await urlAnswering(202), { deferred: true });
  await store.addDestination("mailer", await urlAnswering(400));
  const request = await store.waitFor(await store.approve(await store.forget({ subject: "ada" })));
  const page = await openAs(["approve"], `requests/${request.id}`);
  const row = (name: string) => page.getByRole("row", { name });

  await expectText(row("index"), "Confirmed");
  await expectText(row("warehouse"), "Not acknowledged");
  await expectText(row("mailer"), "Failing");
  await inspect(page, "request-waiting-for-systems");
  await store.removeDestination("mailer");
  await expectText(page, "This request waits for warehouse");
  await page.getByRole("link", { name: "Requests" }).click();
  await page.getByRole("row", { name: "Waits for warehouse" }).getByRole("link", { name: "warehouse" }).click();
  await page.getByRole("heading", { name: "Outside copies" }).waitFor();
});

it("lets an approver add one hit of a search, and then says what was searched and what could be made again", async () => {
  const { store, openAs } = await setUp();
  const own = await store.save("chat/ada", "Hello", { about: ["ada@example.org"] });
  await store.save("summary", "Both", { dependencies: [own, await store.save("chat/bob", "Hi")] });
  await store.save("drafts/1", "Write to ada@example.org");
  await store.save("drafts/2", "Ask ada@example.org");
  const found = await store.find({ subjects: ["ada@example.org"] });
  const request = await store.forget({ subject: "ada@example.org" }, { search: found.id });
  await expectText(await openAs(["approve"], `requests/${request.id}`), "needs the role read too");
  const page = await openAs(["approve", "read"], `requests/${request.id}`);

  await page.getByLabel("Erase drafts/1 too").check();
  await expectText(page, "Add or untick 1 hit before you approve");
  await inspect(page, "request-with-hits");
  await button(page, "Add 1 hit to the request").click();
  await expectText(page.getByRole("table", { name: "Items" }), "drafts/1");
  expect(await page.getByText("The effect has changed").count()).toBe(0);
  await button(page, "Approve and erase…").click();
  await confirmWith(page, "erase");

  await expectText(page, "Still stored, deleted ones included: 1 hit");
  await expectText(page, "Every record was read back and hashed");
  await expectText(page.getByRole("region", { name: "What could be made again" }), "chat/bob");
  await inspect(page, "request-after-search");
  expect((await collect(store.list({ prefix: "drafts/" }))).map(({ id }) => id)).toEqual(["drafts/2"]);
});
