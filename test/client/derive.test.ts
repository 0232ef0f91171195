import { expect, it, vi } from "vitest";
import { MAX_BATCH } from "../../lib/app/api/definition/limits.ts";
import { savingMethods } from "../../lib/client/methods/saving.ts";
import { formatReference } from "../../lib/index.ts";
import { describeClients } from "../support/clients.ts";

const RETIRED = { code: "generation_retired" };

describeClients("derive", ({ client, newStore }) => {
  it.each([10, 2 ** 20 + 1])("needs rebind for a retired reference to %d bytes", async (size) => {
    const store = newStore();
    const kept = await store.save("kept", new Uint8Array(size));
    const artifact = await store.read(kept);
    await store.forget({ revisions: [await store.save("gone", "text")] }, { approve: true });
    const current = await store.save("current", "text");
    const compute = vi.fn((inputs) => `${inputs[0].size}`);

    for (const inputs of [[kept], [formatReference(kept)], [artifact], [current, kept]]) {
      await expect(store.derive("size", inputs, compute)).rejects.toMatchObject(RETIRED);
    }
    expect(compute).not.toHaveBeenCalled();

    const derived = await store.derive("size", [kept], compute, { rebind: true });
    expect((await store.read(derived)).text()).toBe(`${size}`);
  });

  it("is left alone by a Forget that happens between two of its reads", async () => {
    const store = newStore();
    const gone = await store.save("gone", "text");
    const small = await store.save("small", "text");
    const large = await store.save("large", new Uint8Array(2 ** 20 + 1));
    let forgetting: Promise<unknown>;
    const overtaken = async (name, ...rest) => {
      const answer = await client().call(name, ...(rest as [never]));
      forgetting ??= store.forget({ revisions: [gone] }, { approve: true });
      await forgetting;
      return answer;
    };
    const inputs = [large, ...Array(MAX_BATCH).fill(small)];

    const derived = await savingMethods(overtaken, gone.store).derive("count", inputs, (all) => `${all.length}`);

    expect([derived.generation, (await store.read(derived)).text()]).toEqual([2, `${inputs.length}`]);
  });
});
