import type { Client } from "../lib/index.ts";

export interface RegisterStore {
  /** It awaits approval, and cites a search with one hit that it does not reach. */
  readonly searched: string;
  readonly rejected: string;
  readonly named: string;
  readonly erased: string;
}

/** A store with kept tickets, a reason code and a search, and a staff directory with a name and an erased one. */
export async function writeRegisterStore(client: Client): Promise<RegisterStore> {
  const store = client.store("register");
  await store.save("profile", "Likes tea", { about: ["ada@example.com"] });
  await store.save("draft", "Write to ada@example.com");
  await store.save("case", "Evidence");
  await store.configure({ ticketPatterns: ["DSR-#", "CASE-#"] });
  await store.hold({ id: "case" }, { reference: "CASE-7" });
  const rejected = await store.forget({ ids: ["profile"] }, { ticket: "DSR-1" });
  await store.reject(rejected, { reasonCode: "wrong-scope" });
  const found = await store.find({ subjects: ["ada@example.com"] });
  const searched = await store.forget({ subject: "ada@example.com" }, { search: found.id, ticket: "DSR-2" });

  const [named, erased] = [`p-${"1".repeat(24)}`, `p-${"2".repeat(24)}`];
  await client.nameStaff(named, "Sample Approver");
  await client.nameStaff(erased, "Sample Leaver");
  await client.eraseStaff(erased);
  return { searched: searched.id, rejected: rejected.id, named, erased };
}
