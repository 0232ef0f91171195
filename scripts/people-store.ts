import type { Client } from "../lib/index.ts";

/** The file of the list that the store "people" has erased. */
const LIST = "email\nerased@example.com\nmissed@example.com\n";

/** Writes the store "people", in which people change. Gives what a test needs to know of it. */
export async function writePeopleStore(client: Client): Promise<object> {
  const store = client.store("people");
  await store.save("emptied", "Emptied", { about: ["released@example.com"] });
  await store.forget({ everything: true }, { approve: true });

  await store.save("order", "Order", { about: ["guest@example.com"] });
  await store.save("profile", "Profile", { about: ["user-1"] });
  await store.alias("user-1", ["+14155550123"]);
  await store.merge("guest@example.com", "user-1");
  await store.hold({ subject: "+14155550123" });
  await store.unalias("+14155550123");
  await store.save("call", "Call", { about: ["+14155550123"] });
  await store.attribute(await store.save("scan", "Scan"), ["user-1"]);

  await store.save("chat", "Chat", { about: ["erased@example.com"] });
  const { subjects, rowMap } = await store.readPeopleList(Buffer.from(LIST));
  const erasure = await store.forget({ subjects }, { rowMap, approve: true });
  await store.exportPerson("user-1");
  const access = await store.requestAccess("user-1", { ticket: "SAMPLE-2" });
  return { list: LIST, erasure: erasure.id, access: access.id };
}
