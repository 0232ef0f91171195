import { gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished } from "vitest";
import { eraseInStore } from "../../lib/cli/dialogs/erase.ts";
import { Session } from "../../lib/cli/input/session.ts";
import { connect } from "../../lib/index.ts";
import { runCli } from "../support/cli.ts";
import { suiteServer } from "../support/clients.ts";

const ANN = "ann@example.com";

/** Someone at a terminal, who gives these answers and then says yes. */
class Person extends Session {
  answers: string[] = [];
  screen = "";
  note(...lines: string[]) {
    this.screen += `${lines.join("\n")}\n`;
  }
  result() {}
  async ask() {
    return this.answers.shift() ?? "y";
  }
}

describe("finding copies from the command line", { timeout: 120_000 }, () => {
  const server = suiteServer();
  const run = (line: string) => runCli(server().runtime.dir, line.split(" "));

  async function seed(name: string) {
    const client = await connect(server().url, { token: server().ownerToken });
    onTestFinished(() => client.close());
    const store = client.store(name);
    const [own, shared] = await store.saveMany([
      { id: "own", content: ANN, about: [ANN] },
      { id: "prices", content: "3.50" },
      { id: "copy/1", content: "To ANN%40example.com" },
      { id: "copy/2", content: `Ann Lee, ${ANN}` },
      { id: "zipped", content: gzipSync(ANN) },
    ]);
    await store.save("offer", "x", { dependencies: [own, shared] });
    const ids = async () =>
      (await store.find("/")).hits.filter(({ places }) => places.includes("id")).map(({ name }) => name);
    return { store, ids, keyOf: async (id: string) => (await store.get(id)).key };
  }

  it("lists hits with their terms, and what it could not read", async () => {
    await seed("listed");

    const { code, stdout } = await run(`find listed LEE --subject ${ANN}`);

    expect(code).toBe(0);
    expect(stdout).toMatch(/for 1 person and 1 text: 3 hits\./);
    expect(stdout).toMatch(/payload +copy\/2@\w{12} +LEE, ann@example\.com/);
    expect(stdout).toMatch(/Could not be read in full: 1 compressed payload\.[\s\S]*zipped@\w{12}: compressed/);
    expect((await run("find listed")).code).toBe(2);
  });

  it("shows in a preview the hits that would stay, and with --yes takes only those that are named", async () => {
    const { ids, keyOf } = await seed("scripted");
    const [copy, offer] = [await keyOf("copy/1"), await keyOf("offer")];

    const preview = await run(`preview scripted --subject ${ANN} --search`);
    expect(preview.stderr).toContain("The Forget reaches 1, and would leave 2.");
    expect(preview.stderr).not.toContain("own@");
    expect((await run(`erase scripted --subject ${ANN} --yes --add-hit ${await keyOf("prices")}`)).stderr).toContain(
      "has no hit",
    );
    const { id } = (await run(`erase scripted --subject ${ANN} --yes --add-hit ${copy} --json`)).json();

    expect(await ids()).toEqual(["copy/2"]);
    expect((await run(`receipt ${id}`)).stdout).toMatch(/Searched:[\s\S]*included: 1 hit\.[\s\S]*1 compressed payload/);
    expect((await run(`rebuildable ${id}`)).stdout).toMatch(
      new RegExp(`^${offer}\\n  prices@\\w{64}\\n1 removed artifact `),
    );
  });

  it("leaves the choice to the approver of a request", async () => {
    const { ids, keyOf } = await seed("filed");
    const { id } = (await run(`erase filed --subject ${ANN} --search --request-only --json`)).json();

    expect((await run(`hits ${id}`)).stdout).toContain("would leave 2");
    expect((await run(`approve ${id} --yes --add-hit ${await keyOf("copy/2")}`)).code).toBe(0);

    expect(await ids()).toEqual(["copy/1"]);
  });

  it("asks at a terminal which hits should go, until the answer is one", async () => {
    const { ids } = await seed("asked");
    const person = new Person(() => ({ home: server().runtime.dir }));
    person.answers = ["yes", "1-3", "2"];
    const { isTTY } = process.stdin;
    process.stdin.isTTY = true;
    onTestFinished(() => {
      process.stdin.isTTY = isTTY;
      return person.close();
    });

    await eraseInStore(person, "asked", { subject: [ANN], search: true });

    expect(person.screen).toMatch(/copy\/2@\w{12}: a root/);
    expect(await ids()).toEqual(["copy/1"]);
  });
});
