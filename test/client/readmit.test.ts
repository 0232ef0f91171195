import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { type LocalServer, serve } from "../../lib/adapters/local/serve.ts";
import { connect, type Role } from "../../lib/index.ts";
import { suiteFolder } from "../support/clients.ts";

const ADA = "ada@example.org";
const logs = [];
const folder = suiteFolder();
let server: LocalServer;
beforeAll(async () => {
  server = await serve(folder(), { log: (event, fields) => logs.push({ event, ...fields }) });
});
afterAll(() => server.close());

/** A store from which Ada was erased, as the holder of one role sees it. */
async function erased(role: Role) {
  const name = randomUUID();
  const owner = await connect(folder());
  await owner.store(name).save("chat", "text", { about: ["user-1"] });
  await owner.store(name).save("order", "text", { about: [ADA] });
  await owner.store(name).forget({ subject: ADA }, { approve: true });
  const token = await owner.issueToken({ subject: role, grants: [`${name}:${role}`] });
  const client = await connect(server.url, { token });
  onTestFinished(async () => void (await Promise.all([owner.close(), client.close()])));
  return {
    store: client.store(name),
    entry: { event: "person_readmitted", store: name, by: (await client.whoami()).principal },
    logged: () => logs.filter(({ event, store }) => event === "person_readmitted" && store === name),
    status: async (who) => (await owner.store(name).person(who)).status,
  };
}

describe.each([
  ["readmit", (store) => store.readmit(ADA)],
  ["alias with readmit", (store) => store.alias("user-1", [ADA], { readmit: true })],
])("%s", (_name, lift) => {
  it.each(["write", "approve"] as const)("lifts a bar for the role %s, and logs who did", async (role) => {
    const { store, entry, logged, status } = await erased(role);

    await lift(store);
    await lift(store);

    expect([await status(ADA), logged()]).toEqual(["present", [entry]]);
  });

  it("is refused to another role", async () => {
    const { store, logged, status } = await erased("request");

    await expect(lift(store)).rejects.toMatchObject({ code: "role_missing" });
    expect([await status(ADA), logged()]).toEqual(["erased", []]);
  });
});

it("lets an approver add no new person or alias", async () => {
  const { store, logged, status } = await erased("approve");
  const refused = { code: "role_missing" };

  await expect(store.alias("user-1", ["new"])).rejects.toMatchObject(refused);
  await expect(store.alias("user-1", [ADA, "new"], { readmit: true })).rejects.toMatchObject(refused);
  await expect(store.alias("new", [ADA], { readmit: true })).rejects.toMatchObject(refused);
  expect([await status("new"), await status(ADA), logged()]).toEqual(["unknown", "erased", []]);
});
