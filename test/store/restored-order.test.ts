import { expect, it } from "vitest";
import { MINUTE } from "../../lib/kernel/common/time.ts";
import { save } from "../../lib/store/saves/save.ts";
import { connected } from "../features/transfer/fixtures.ts";

/** A store whose id "k" was saved by a process with a fast clock. */
async function savedAhead() {
  const product = await connected();
  const { ctx, store } = product;
  await store.save("other", "text");
  const fast = { ...ctx, clock: { ...ctx.clock, now: () => ctx.clock.now() + MINUTE } };
  const ahead = await save(fast, "s", { id: "k", payload: "yes" });
  return { ...product, ahead, value: async () => (await store.read(await store.latest("k"))).text() };
}

it("keeps a save later than a revision from the future that was lost at the time", async () => {
  const { store, content, value, ahead } = await savedAhead();
  await store.backup();
  for (const [key, bytes] of content.objects) if (bytes.includes("yes")) content.objects.delete(key);
  await store.save("k", "no");

  for (const _ of ["once", "again"]) {
    await store.restore("latest");
    expect(await value()).toBe("no");
  }
  expect((await store.read(ahead)).text()).toBe("yes");
});

it("keeps a save later than a revision from the future that was restored before it", async () => {
  const { store, content, value } = await savedAhead();
  await store.backup();
  content.objects.clear();
  await store.restore("latest");

  await store.save("k", "no");

  expect(await value()).toBe("no");
});

it("keeps a save later than a revision from the future that was forgotten before it", async () => {
  const { store, content, forget, value, ahead } = await savedAhead();
  await forget("s", { revisions: [ahead] });
  await store.save("k", "no");
  await store.backup();
  content.objects.clear();

  await store.restore("latest");

  expect(await value()).toBe("no");
});
