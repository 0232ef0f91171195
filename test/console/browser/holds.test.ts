import { expect, it } from "vitest";
import { button, confirmWith, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";
import { rowOf } from "./person-page.ts";

const setUp = suiteConsole();

it("takes a case reference, and says whether it outlives the hold", async () => {
  const { store, openAs } = await setUp();
  await store.save("note", "a");
  await store.configure({ ticketPatterns: ["CASE-#"] });
  await store.hold({ everything: true }, { reference: "Lovelace v. Acme" });
  const page = await openAs(["hold"], "holds");

  await button(page, "Place a hold").click();
  await page.getByLabel("What to keep").selectOption("store");
  await page.getByLabel("Case reference").fill("CASE-12");
  await button(page, "Place the hold").click();

  await expectText(rowOf(page, "Holds", "CASE-12"), "Kept for good");
  await expectText(rowOf(page, "Holds", "Lovelace"), "Deleted on release");
});

it("lists every hold that keeps a person's data, and says which requests a release runs", async () => {
  const { store, openAs } = await setUp();
  const order = await store.save("order", "a", { about: ["ada"] });
  await store.save("invoice", "b", { dependencies: [order] });
  await store.save("group", "c", { about: ["ada", "bob"] });
  await store.save("diary", "d", { about: ["eve"] });
  await store.save("prices", "e");
  for (const target of [{ id: "invoice" }, { id: "prices" }, { subject: "bob" }]) await store.hold(target);
  await store.hold({ everything: true });
  const kept = await store.forget({ subject: "ada" }, { approve: true });
  const freed = await store.forget({ subject: "eve" }, { approve: true });
  const page = await openAs(["hold", "audit"], "holds");

  await page.getByLabel("Person").fill("ada");
  await button(page, "Find").click();
  await expectText(page, "Someone who shares data with them");
  expect(await button(page, "Release").count()).toBe(3);
  await expectText(page, "invoice");
  await inspect(page, "holds-of-person");

  await button(rowOf(page, "Holds", "invoice"), "Release").click();
  await expectText(page, "none will run");
  await button(page, "Go back").click();
  await button(rowOf(page, "Holds", "The whole store"), "Release").click();
  await expectText(page, "1 request will run at once.");
  await expectText(rowOf(page, "Requests that go on", freed.id.slice(-8)), "Erases 2 items");
  await inspect(page, "holds-release");
  await confirmWith(page, "release");

  await expect.poll(async () => (await store.request(freed)).status).toBe("complete");
  expect((await store.waitFor(kept)).status).toBe("held");
});
