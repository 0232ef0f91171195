import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { SteadyFolderStore } from "../../../lib/adapters/local/steady-folder-store.ts";
import { scratchFolder } from "../../support/scratch.ts";

describe.each([
  ["just written", 0],
  ["long unchanged", 50],
])("a file that was read when it was %s", (_, age) => {
  async function readOnce() {
    const root = scratchFolder();
    const store = new SteadyFolderStore(root);
    await store.put("journal/s/1", Buffer.from("first"));
    await setTimeout(age);
    (await store.get("journal/s/1")).fill(0);
    return { root, file: join(root, "journal/s/1"), read: () => store.get("journal/s/1") };
  }

  it("is given as a copy", async () => {
    const { read } = await readOnce();
    (await read()).fill(0);
    expect(String(await read())).toBe("first");
  });

  it("shows a change that keeps its size", async () => {
    const { file, read } = await readOnce();
    writeFileSync(file, "other");
    expect(String(await read())).toBe("other");
  });

  it("is absent once its folder has been taken away", async () => {
    const { root, read } = await readOnce();
    rmSync(join(root, "journal"), { recursive: true });
    expect(await read()).toBeUndefined();
  });
});
