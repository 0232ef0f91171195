import { expect, it, vi } from "vitest";
import { DEFAULT_TUNING } from "../../lib/kernel/ports/context.ts";
import { latest } from "../../lib/store/reads/list.ts";
import { read } from "../../lib/store/reads/read.ts";
import { saveMany } from "../../lib/store/saves/save.ts";
import { installation } from "../support/installation.ts";

async function batches() {
  const world = await installation({ tuning: DEFAULT_TUNING });
  const references = [];
  for (let batch = 0; batch < 6; batch++) {
    const items = Array.from({ length: 900 }, (_, item) => ({
      id: `${batch}/${item}`,
      payload: `text ${batch}/${item}`,
    }));
    references.push(await saveMany(world.ctx, "s", items));
  }
  // Another context has caches of its own.
  return { ...world, references, cold: { ...world.ctx } };
}

it("opens only the large batch that holds an id", async () => {
  const { content, references, cold } = await batches();
  const get = vi.spyOn(content, "get");
  expect((await read(cold, "s", references[3][7])).bytes.toString()).toBe("text 3/7");
  expect(await latest(cold, "s", "absent")).toBeUndefined();
  expect(new Set(get.mock.calls.map(([key]) => key).filter((key) => key.includes("/batches/"))).size).toBe(1);
});

it("still finds an id when the rosters are missing, damaged or swapped", async () => {
  const { content, references, cold } = await batches();
  const [missing, damaged, ...others] = [...content.objects.keys()].filter((key) => key.includes("/rosters/"));
  for (const key of others) content.objects.set(key, content.objects.get(missing));
  content.objects.delete(missing);
  content.objects.set(damaged, Buffer.from("nonsense"));
  for (const [batch, saved] of references.entries()) {
    expect((await read(cold, "s", saved[0])).bytes.toString()).toBe(`text ${batch}/0`);
  }
});
