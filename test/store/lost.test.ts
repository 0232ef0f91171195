import { expect, it } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { connected } from "../features/transfer/fixtures.ts";

const ADA = "ada@example.org";

/** A store in which a restore could not repair the record that holds this text. */
async function afterLosing(text: string) {
  const { store, corrupt } = await connected();
  await store.save("other", "text");
  await store.backup();
  const chat = await store.save("chat", "rotten", { about: [ADA] });
  await store.save("note", "intact", { about: [ADA] });
  await store.cleanup();
  corrupt("content", text);
  await store.restore("latest");
  return { store, chat };
}

it("marks a lost revision wherever it is listed, until it is saved again", async () => {
  const { store, chat } = await afterLosing("rotten");
  const lost = { revision: chat.revision, lost: true };

  expect(await store.latest("chat")).toMatchObject(lost);
  expect(await collect(store.list({ prefix: "chat" }))).toMatchObject([lost]);
  expect(await store.exportPerson(ADA)).toMatchObject({ revisions: [{ id: "note" }], lost: [lost] });
  await expect(store.read(chat, { rebind: true })).rejects.toMatchObject({ code: "lost" });

  const again = await store.save("chat", "rotten", { about: [ADA] });

  expect([(await store.latest("chat")).lost, (await store.read(again)).text()]).toEqual([undefined, "rotten"]);
});

it("still saves about a person whose own record is lost", async () => {
  const { store } = await afterLosing('"admission"');
  expect(await collect(store.list({ prefix: "forgetgate/subject/" }))).toMatchObject([{ lost: true }]);

  await store.save("later", "text", { about: [ADA] });

  expect((await collect(store.about(ADA))).map(({ id }) => id)).toEqual(["chat", "later", "note"]);
});
