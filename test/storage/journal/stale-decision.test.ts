import { expect, it } from "vitest";
import { damaged } from "../../../lib/storage/catalog/entry.ts";
import { append } from "../../../lib/storage/journal/journal.ts";
import { peopleWorld } from "../../features/people/people.ts";

it("decides again if the image went while it was read, and reports damage to one that stays", async () => {
  const { ctx, put, erase } = await peopleWorld();
  await put("chat", ["user-1"]);
  const missing = () => Promise.reject(damaged("descriptor.json", "is missing"));

  const head = await append(ctx, "s", ({ generation }) =>
    generation === 1 ? erase(["user-1"]).then(missing) : undefined,
  );

  expect(head.generation).toBe(2);
  await expect(append(ctx, "s", missing)).rejects.toMatchObject({ code: "damaged" });
});
