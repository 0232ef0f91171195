import { expect, it } from "vitest";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import { DEFAULT_TUNING } from "../../../lib/kernel/ports/context.ts";
import { read } from "../../../lib/store/reads/read.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { intercept } from "../../forget/faults/intercept.ts";
import { installation } from "../../support/installation.ts";

/** The requests of each of three cold reads from a packed store. */
async function requestsAt(size: number, tuning = DEFAULT_TUNING): Promise<string[][]> {
  const world = await installation({ tuning });
  const { ctx, rested } = world;
  const items = Array.from({ length: size }, (_, index) => ({ id: `item/${index}`, payload: `payload ${index}` }));
  const references = await saveMany(ctx, "s", items);
  await rested(await requestCleanup(ctx, "s", "operator"));
  const requests: string[] = [];
  for (const port of ["content", "backups", "witness", "journal", "work"]) {
    for (const method of ["get", "scan", "getStream", "list", "folders", "query"].filter(
      (name) => name in world[port],
    )) {
      intercept(world[port], method, /./, (go) => go(requests.push(`${port}.${method}`)), Infinity);
    }
  }
  const reads = [];
  for (const index of [0, size / 2, size - 1]) {
    expect((await read({ ...ctx }, "s", references[index])).bytes.toString()).toBe(`payload ${index}`);
    reads.push(requests.splice(0));
  }
  return reads;
}

it("makes the same requests for a cold read among 2, 200 and 5,000 objects", async () => {
  const [first, ...others] = [...(await requestsAt(2)), ...(await requestsAt(200)), ...(await requestsAt(5000))];
  expect(first.filter((request) => request.startsWith("content")).sort()).toEqual([
    ...Array(3).fill("content.folders"),
    ...Array(3).fill("content.get"),
    "content.list",
    "content.scan",
  ]);
  for (const requests of others) expect(requests).toEqual(first);
});

it("makes one more request for each level of nodes in the catalog", async () => {
  // Nodes have 4 children, and a descriptor lists up to 4 spans: 64 rows need no node, 256 one level and 1,024 two.
  const tuning = { ...DEFAULT_TUNING, catalogBlockRows: 16 };
  const counts = [];
  for (const size of [64, 256, 1024]) counts.push((await requestsAt(size, tuning)).map(({ length }) => length));

  expect(counts).toEqual([0, 1, 2].map((levels) => Array(3).fill(counts[0][0] + levels)));
});
