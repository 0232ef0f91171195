import { expect, it } from "vitest";
import { answering, destination } from "../../features/outside/destination.ts";
import { button, downloaded, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";
import { rowOf } from "./person-page.ts";

const setUp = suiteConsole();

it("says of each system what it waits for, what it reported and whether it fails", async () => {
  const { store, openAs } = await setUp();
  await store.save("chat", "a", { about: ["ada"] });
  await destination(
    (url) => store.addDestination("index", url),
    () => ({ count: 12 }),
  );
  const slow = await destination((url) => store.addDestination("warehouse", url, { deferred: true }));
  const down = await destination((url) => store.addDestination("crm", url));
  down.fault = answering(403);
  const request = await store.waitFor(await store.approve(await store.forget({ subject: "ada" })));
  await destination((url) => store.addDestination("newcomer", url));
  const page = await openAs(["admin", "audit"], "outside");
  const system = (name) => rowOf(page, "Systems", name);

  await expectText(system("index"), "Removed 12");
  await expectText(system("crm"), "It answered HTTP 403");
  await expectText(system("crm"), request.id.slice(-8));
  await expectText(system("warehouse"), "It has taken calls, and has not confirmed them");
  await expectText(system("newcomer"), "Not called yet");
  expect(await page.getByText("Confirmed", { exact: true }).count()).toBe(1);
  await inspect(page, "outside-systems");

  await button(page, "Send again").click();
  await button(page, "Send them again").click();
  await expect.poll(() => slow.purges.length).toBe(2);
});

it("shows tasks, who made each copy and its mark, and the signed statements of restore jobs", async () => {
  const { store, openAs } = await setUp();
  await store.save("chat", "a", { about: ["ada"] });
  await store.addDestination("paper");
  const { mark: since, by } = await store.recordCopy();
  await store.forget({ subject: "ada" }, { approve: true });
  const { mark: through } = await store.admit({ purpose: "restore", mark: since });
  const { jws } = await store.recordRestore({ since, through, removed: 37 });
  for (let count = 0; count < 120; count++) await store.recordCopy();
  const page = await openAs(["approve"], "outside");

  await expectText(rowOf(page, "Copies", since), by.slice(0, 12));
  await expectText(rowOf(page, "Restore jobs", "37"), "Up to date");
  expect(await downloaded(page, "Download")).toBe(jws);
  await inspect(page, "outside-copies");
  await button(rowOf(page, "Tasks", "paper"), "Mark done").click();
  await button(page, "It has been erased").click();
  await expectText(page, "No task is open.");
  await page.getByLabel("Include done ones").check({ force: true });

  await expectText(rowOf(page, "Tasks", "paper"), "Said by you");
});

it("shows a queue as awaited while its message is unconfirmed, and says why one fails", async () => {
  const { ctx, store, openAs } = await setUp();
  const send = async (queue: string) => (queue === "locked" ? "queue_denied" : undefined);
  Object.assign(ctx, { queues: { namesFor: () => ["purges", "locked"], send } });
  await store.save("chat", "a", { about: ["ada"] });
  await store.addDestination("index", { queue: "purges" });
  await store.addDestination("ledger", { queue: "locked" });
  await store.waitFor(await store.approve(await store.forget({ subject: "ada" })));
  const page = await openAs(["audit"], "outside");

  await expectText(rowOf(page, "Systems", "the queue purges, which it confirms later"), "Awaited");
  await expectText(rowOf(page, "Systems", "ledger"), "Queue denied");
});
