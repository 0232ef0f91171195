import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { collect } from "../../lib/client/calls/pages.ts";
import { runCli } from "../support/cli.ts";
import { describeClients, suiteFolder } from "../support/clients.ts";

describeClients("an id whose latest revision is forgotten", ({ client, newStore }) => {
  async function superseded() {
    const store = newStore();
    const yes = await store.save("consent", "yes");
    await store.derive("consent", [await store.save("chat", "I withdraw")], () => "no");
    await store.forget({ ids: ["chat"] }, { approve: true });
    return { store, yes };
  }

  it("has no current value, and says why, while the older one reads by reference", async () => {
    const { store, yes } = await superseded();
    await store.cleanup();

    expect(await store.latest("consent")).toBeUndefined();
    expect(await client().call("latest", { store: yes.store, id: "consent" })).toEqual({
      latest: null,
      forgotten: true,
      reason: expect.stringContaining("no current value until it is saved again"),
    });
    for (const query of [{ id: "consent" }, {}]) {
      expect(await collect(store.list(query))).toMatchObject([{ revision: yes.revision, superseded: true }]);
    }
    expect((await store.read(yes, { rebind: true })).text()).toBe("yes");
  });

  it.each(["yes", "maybe"])("has one again once %s is saved", async (value) => {
    const { store } = await superseded();

    const saved = await store.save("consent", value);

    expect(await store.latest("consent")).toMatchObject(saved);
    await store.cleanup();
    expect(await store.latest("consent")).toMatchObject(saved);
    expect((await collect(store.list())).at(-1).superseded).toBeUndefined();
  });

  it("keeps its value when only an older revision is forgotten", async () => {
    const store = newStore();
    const [, middle, last] = await store.saveMany(["a", "b", "c"].map((content) => ({ id: "k", content })));

    await store.forget({ revisions: [middle] }, { approve: true });

    expect((await store.latest("k")).revision).toBe(last.revision);
  });
});

describe("the CLI", () => {
  const folder = suiteFolder();

  it("refuses to read such an id, and marks its survivor", async () => {
    const cli = (args: string, stdin?: string) => runCli(join(folder(), "home"), args.split(" "), { stdin });
    const yes = (await cli("save s consent - --json", "yes")).json();
    const no = (await cli("save s consent - --json", "no")).json();
    await cli(`forget s --revision consent@${no.revision} --yes`);

    for (const command of ["read", "latest"]) {
      const refused = { code: 3, stdout: "", stderr: expect.stringContaining("no current value") };
      expect(await cli(`${command} s consent`)).toMatchObject(refused);
    }
    expect((await cli("list s")).stdout).toContain(`consent@${yes.revision} (superseded)`);
    expect((await cli(`read s consent --revision ${yes.revision}`)).stdout).toBe("yes");
  });
});
