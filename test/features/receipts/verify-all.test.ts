import { describe, expect, it, vi } from "vitest";
import { requestLines } from "../../../lib/cli/output/request-output.ts";
import { verifiedStatements } from "../../../lib/features/receipts/statements.ts";
import { largeStore } from "../../support/large-store.ts";

/** The keys of the packs and large payloads in a bucket that `work` does not read. */
async function unreadBy(bucket, work) {
  const reads = [vi.spyOn(bucket, "scan"), vi.spyOn(bucket, "get")];
  const request = await work();
  const read = new Set(reads.flatMap((spy) => spy.mock.calls.map(([key]) => key)));
  const unread = [...bucket.objects].filter(([key]) => /^packs\/.*\/(payload-)?\d+$/.test(key) && !read.has(key));
  return { request, bytes: unread.reduce((total, [, body]) => total + body.length, 0) };
}

const statementsOf = async (store, request) => verifiedStatements((await store.receipts(request)).at(-1).receipt);

describe("in a large store", () => {
  it("a Forget says exactly how much it read, and since when the rest has been", async () => {
    const { store, content, head, jump } = await largeStore();
    const { allReadSince } = (await head()).image;
    jump(60_000);

    const { request, bytes } = await unreadBy(content, () => store.forget({ ids: ["item/3"] }, { approve: true }));

    const { verified } = request.results[0];
    expect([bytes > 0, verified.bytes - verified.bytesRead, verified.allReadSince]).toEqual([
      true,
      bytes,
      allReadSince,
    ]);
    for (const lines of [await statementsOf(store, request), requestLines(request)]) {
      expect(lines.join(" ")).toMatch(/all that this pass wrote, [\d,]+ of [\d,]+ bytes. The rest was not read/);
    }
  });

  it.each([
    ["a Forget", (store, verify) => store.forget({ ids: ["item/3"] }, { approve: true, verify })],
    ["a cleanup", (store, verify) => store.cleanup({ verify })],
    ["a backup", async (store, verify) => (await store.backup({ verify })).request],
  ])("%s reads everything if it or the store asks for that", async (_, run) => {
    for (const verify of ["all", undefined]) {
      const { ctx, store, content, backups, jump } = await largeStore();
      await store.backup();
      if (!verify) await store.configure({ verify: "all" });
      jump(60_000);
      const startedAt = ctx.clock.now();
      const old = new Set(backups.objects.keys());

      const live = await unreadBy(content, () => run(store, verify));

      const { request } = live;
      const { bytes, bytesRead, allReadSince, image } = request.results[0].verified;
      expect([bytesRead, allReadSince >= startedAt, request.verify]).toEqual([bytes, true, verify]);
      expect((await statementsOf(store, request))[0]).toMatch(/Every record was read back and hashed/);
      if (request.kind === "backup") {
        const descriptor = backups.objects.get(`images/s/${image}/base/descriptor.json`).toString();
        expect([...old].filter((key) => descriptor.includes(`"${key}"`))).toEqual([]);
      } else expect(live.bytes).toBe(0);
    }
  });

  it("a second backup counts only what it copied, and keeps the first one's date", async () => {
    const { store, jump } = await largeStore();
    const [first] = (await store.backup()).request.results;
    jump(60_000);
    await store.save("new", "new");

    const [{ verified }] = (await store.backup()).request.results;

    expect(first.verified.bytesRead).toBe(first.verified.bytes);
    expect(verified).toMatchObject({
      bytesRead: verified.bytes - first.verified.bytes,
      allReadSince: first.verified.allReadSince,
    });
  });

  it("the setting shows in the status, can be taken back, and takes no other value", async () => {
    const { store } = await largeStore();
    expect((await store.status()).verify).toBe("written");
    await store.configure({ verify: "all" });
    expect((await store.status()).verify).toBe("all");
    expect((await store.configure({ verify: "written" })).verify).toBe("written");
    await expect(store.configure({ verify: "none" } as never)).rejects.toMatchObject({ category: "invalid" });
    await expect(store.cleanup({ verify: "written" } as never)).rejects.toMatchObject({ category: "invalid" });
  });
});
