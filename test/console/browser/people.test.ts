import { expect, it } from "vitest";
import { saveDocument } from "../../../lib/cli/demo/sample-documents.ts";
import { samplePerson } from "../../../lib/cli/demo/sample-memory.ts";
import { collect } from "../../../lib/client/calls/pages.ts";
import { destination } from "../../features/outside/destination.ts";
import { button, confirmWith, expectText, inspect } from "./browser.ts";
import { suiteConsole } from "./installation.ts";
import { lookUp, openTab, panel, rowOf } from "./person-page.ts";

const ADA = "ada@example.org";
const ERASED = "This person has been erased";
const setUp = suiteConsole();

async function withAda() {
  const world = await setUp();
  await world.store.save("chat/1", "I drink green tea.", { about: ["user-1"] });
  await world.store.alias("user-1", [ADA]);
  await world.store.save("group/1", "Hello all", { about: [ADA, "user-2"] });
  return world;
}

it("shows an auditor a person's requests, holds and data by any identifier, and offers no action", async () => {
  const { store, openAs } = await withAda();
  const notes = Array.from({ length: 300 }, (_, index) => ({ id: `note/${index}`, content: "x", about: [ADA] }));
  await store.saveMany(notes);
  await store.hold({ everything: true });
  await store.requestAccess("user-1", { ticket: "DSR-7" });
  const page = await openAs(["audit"], "people");

  await lookUp(page, "Ada <ADA@example.org>");

  await expectText(page, "The store knows this person");
  await expectText(rowOf(page, "Their requests", "DSR-7"), "Awaiting an answer");
  await expectText(panel(page, "Holds that keep their data"), "The whole store");
  await expectText(rowOf(page, "Their data", "group/1"), "Others too");
  await expectText(page, "302 revisions");
  await inspect(page, "people-auditor");
  expect(await page.getByRole("main").getByRole("button").allTextContents()).toEqual(["Look up"]);

  await page.getByRole("table", { name: "Their requests" }).getByRole("link").click();
  await page.goBack();
  await expectText(page, "302 revisions");
  const kept = await page.evaluate(() =>
    JSON.stringify([location.href, history.state, document.title, sessionStorage]),
  );
  expect(kept.toLowerCase()).not.toContain("ada@");

  await lookUp(page, "nobody@example.org");
  await expectText(page, "The store knows nobody by this identifier");
});

it("says “erased” only once no hold, system, task or copy remains", async () => {
  const { store, openAs } = await withAda();
  const crm = await destination((url) => store.addDestination("crm", url, { deferred: true }));
  await store.addDestination("paper");
  const copy = await store.recordCopy();
  const hold = await store.hold({ id: "chat/1" });
  const request = await store.forget({ subject: ADA });
  const page = await openAs(["approve"], "people");
  const says = async (title: string, line: string) => {
    await lookUp(page, ADA);
    await expectText(page, line);
    await expectText(page, title);
    expect(await page.getByText(ERASED).count()).toBe(0);
  };
  const acknowledge = async (call: number) => {
    await expect.poll(() => crm.purges.length).toBe(call + 1);
    await store.acknowledgePurge(crm.purges[call], { count: 1 });
  };
  const becomes = (status: string) => expect.poll(async () => (await store.request(request)).status).toBe(status);

  await says("Not erased yet", "An erasure awaits approval.");
  await store.approve(request);
  await acknowledge(0);
  await becomes("held");
  await says("Partly erased: the rest is on hold", "1 revision removed, 1 held");
  await store.releaseHold(hold);
  await says("The erasure is not finished", "It waits for crm to confirm.");
  await inspect(page, "people-unfinished");
  await acknowledge(1);
  await becomes("complete");
  await says("The erasure is not finished", "Someone must still erase them by hand in paper.");
  const meanwhile = await store.recordCopy();
  for (const { id, kind } of await collect(store.copies())) if (kind === "manual") await store.markDestroyed(id);
  await says("Removed from the store, but copies may remain", "2 outside copies from before the erasure");
  for (const { id } of [copy, meanwhile]) await store.markDestroyed(id);

  await lookUp(page, "user-1");
  await expectText(page, ERASED);
  await inspect(page, "people-erased");
});

it("does not call someone erased whom an erasure did not find, or whose hits it left", async () => {
  const { store, openAs } = await withAda();
  await store.save("pasted", `Write to ${ADA}`);
  await store.forget({ subject: "eve@example.org" }, { approve: true });
  await store.forget({ subject: ADA }, { approve: true, search: (await store.find({ subjects: [ADA] })).id });
  const page = await openAs(["request"], "people");

  await lookUp(page, "eve@example.org");
  await expectText(page, "An earlier erasure found nobody by this identifier");
  await lookUp(page, ADA);

  await expectText(page, "The erasure left 1 hit of its search in the store");
  expect(await page.getByText(ERASED).count()).toBe(0);
});

it("takes back “erased” when a search finds a copy, and says it again once that is erased too", async () => {
  const { store, openAs } = await withAda();
  await store.save("pasted", `Write to ${ADA}`);
  await store.forget({ subject: ADA }, { approve: true });
  const page = await openAs(["request", "read"], "people");
  await lookUp(page, ADA);
  await expectText(page, "No search for undeclared copies went with the erasure.");

  await button(page, "Search the store").click();
  await expectText(page, "Your search has 1 hit in the store.");
  expect(await page.getByText(ERASED).count()).toBe(0);
  await openTab(page, "Erase them");
  await page.getByLabel("Erase pasted too").check();
  await expectText(page, "Named in the request");
  await button(page, "Request this Forget…").click();
  await button(page, "Send for approval").click();
  // The address changes before the page does.
  await page.getByRole("heading", { name: "Forget request" }).waitFor();
  await store.waitFor(page.url().split("/").at(-1), { approve: true });
  await page.goBack();

  await expectText(page, ERASED);
  expect(await page.getByText("No search for undeclared copies").count()).toBe(0);
});

it("goes on from a person to an access request, a hold, and an erasure with a hit of its search", async () => {
  const { store, openAs } = await withAda();
  await store.save("drafts/1", "Ask <b>Ada Lovelace</b>");
  await store.save("scan", Buffer.from("%PDF-1.7 "));
  const page = await openAs(["request", "read", "hold", "write"], "people");
  await lookUp(page, ADA);

  await button(page, "File an access request").click();
  await button(page, "Enter it in the register").click();
  await expectText(rowOf(page, "Their requests", "Access"), "Awaiting an answer");
  await button(page, "Place a hold").click();
  await button(page, "Place the hold").click();
  await expectText(page.getByRole("table", { name: "Holds" }), "This person");
  await page.getByLabel("Other text to look for").fill("Ada Lovelace");
  await button(page, "Search the store").click();
  await expectText(page, "1 hit, with 1 undeclared copy");
  await expectText(page, "1 PDF");
  await inspect(page, "people");
  await button(page, "drafts/1").click();
  await expectText(page.getByRole("dialog"), "Ask <b>Ada Lovelace</b>");
  await page.keyboard.press("Escape");

  await openTab(page, "Erase them");
  await page.getByLabel("Erase drafts/1 too").check();
  await expectText(page, "Takes it too");
  await inspect(page, "people-erase");
  await button(page, "Request this Forget…").click();
  await button(page, "Send for approval").click();
  await page.waitForURL(/requests\//);

  const request = await store.waitFor(page.url().split("/").at(-1));
  expect(request.search).toMatchObject({ hits: 1 });
  expect((await store.explain(request)).removed.artifacts.map(({ id }) => id)).toEqual(["drafts/1"]);
});

it("adds an identifier, merges two people and frees an identifier", async () => {
  const { store, openAs } = await withAda();
  await store.save("guest/1", "A guest's order", { about: ["guest-9"] });
  await store.forget({ subject: "+442079460958" }, { approve: true });
  const page = await openAs(["request", "write"], "people");
  await lookUp(page, "guest-9");

  await button(page, "Free this identifier…").click();
  await button(page, "Free it").click();
  await expectText(page.getByRole("dialog"), "Give them another first, with “Add an identifier”");
  await button(page, "Go back").click();
  await button(page, "Merge with someone…").click();
  await page.getByLabel("The other person’s identifier").fill(ADA);
  await page.keyboard.press("Tab");
  await expectText(page, "That person has 2 revisions: chat/1, group/1");
  await inspect(page, "people-merge");
  await confirmWith(page, "merge");
  await expectText(page.getByRole("table", { name: "Their data" }), "chat/1");
  await button(page, "Add an identifier…").click();
  await page.getByLabel("Another email address").fill("+44 20 7946 0958");
  await button(page, "Add it").click();
  await expectText(page, "An earlier erasure missed this person");
  await button(page, "Free this identifier…").click();
  await expectText(page, "Decide any open erasure first");
  await button(page, "Free it").click();

  await expectText(page, "The identifier is free");
  await expectText(page, "The store knows nobody by this identifier");
  expect((await store.person("guest-9")).status).toBe("unknown");
});

it("leads from a signer's data to their document", async () => {
  const { store, openAs } = await setUp();
  await saveDocument(store, 1, "completed");
  const page = await openAs(["read"], "people");
  await lookUp(page, samplePerson(2));

  await rowOf(page, "Their data", "Part of the signed document").first().getByRole("link").click();

  await expectText(page, "Sample service agreement 1");
});
