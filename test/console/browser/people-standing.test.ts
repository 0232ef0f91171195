import type { Page } from "playwright-core";
import { expect, it } from "vitest";
import { expectText } from "./browser.ts";
import { suiteConsole } from "./installation.ts";
import { lookUp, rowOf } from "./person-page.ts";

const ADA = "ada@example.org";
const setUp = suiteConsole();

async function standingOfAda(page: Page): Promise<string[]> {
  await lookUp(page, ADA);
  await page.getByRole("table", { name: "Their requests" }).waitFor();
  return (await page.getByRole("main").getByRole("status").first().innerText()).split(/\n+/);
}

it("stops blaming a hold once it is released, and says that the grown erasure awaits approval", async () => {
  const { store, openAs } = await setUp();
  await store.save("chat/1", "Hello", { about: [ADA] });
  await store.save("guest/1", "An order", { about: ["guest-9"] });
  const hold = await store.hold({ subject: ADA });
  const request = await store.forget({ subject: ADA }, { approve: true, ticket: "DSR-1" });
  await store.merge(ADA, "guest-9");
  await store.releaseHold(hold);
  await expect.poll(async () => (await store.request(request)).status).toBe("awaiting");
  const page = await openAs(["audit"], "people");

  expect(await standingOfAda(page)).toEqual(["Not erased yet", "An erasure awaits approval."]);
  await expectText(rowOf(page, "Their requests", "DSR-1"), "0 revisions removed, 1 held at the time");
});

it("does not say “erased” while the erasure of a copy that was found awaits approval", async () => {
  const { store, openAs } = await setUp();
  await store.save("chat/1", "Hello", { about: [ADA] });
  const pasted = await store.save("pasted", `Write to ${ADA}`);
  await store.forget({ subject: ADA }, { approve: true });
  const search = (await store.find({ subjects: [ADA] })).id;
  expect((await store.forget({ subjects: [ADA], ids: [pasted.id] }, { search })).status).toBe("awaiting");

  expect(await standingOfAda(await openAs(["audit"], "people"))).toEqual([
    "Removed from the store, but copies may remain",
    "Another erasure awaits approval, and its search had 1 hit.",
  ]);
});

it("does not credit an erasure with the search of one from before they came back", async () => {
  const { store, openAs } = await setUp();
  await store.save("chat/1", "Hello", { about: [ADA] });
  await store.forget({ subject: ADA }, { approve: true, search: (await store.find({ subjects: [ADA] })).id });
  await store.readmit(ADA);
  await store.save("chat/2", "Hello again", { about: [ADA] });
  await store.save("pasted", `Write to ${ADA}`);
  await store.forget({ subject: ADA }, { approve: true });

  expect(await standingOfAda(await openAs(["audit"], "people"))).toContain(
    "No search for undeclared copies went with the erasure.",
  );
});

it("keeps the hits that an erasure left, for as long as they are stored", async () => {
  const { store, openAs } = await setUp();
  await store.save("chat/1", "Hello", { about: [ADA] });
  await store.save("pasted", "Ask Ada Lovelace");
  const erase = async (texts?: string[]) => {
    const search = (await store.find({ subjects: [ADA], texts })).id;
    await store.forget({ subjects: [ADA] }, { approve: true, search });
  };
  await erase(["Ada Lovelace"]);
  await erase(["Countess"]);

  expect(await standingOfAda(await openAs(["audit"], "people"))).toEqual([
    "Removed from the store, but copies may remain",
    "The erasure left 1 hit of its search in the store. Search again to see what is there now.",
  ]);
  await store.forget({ ids: ["pasted"] }, { approve: true });
  expect(await standingOfAda(await openAs(["audit"], "people"))).toContain("This person has been erased");
});
