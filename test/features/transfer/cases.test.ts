import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { filesIn } from "../../kernel/graft/fixtures.ts";
import { describeClients } from "../../support/clients.ts";
import { describeGraftCases } from "../../support/graft-cases.ts";
import { scratchFolder } from "../../support/scratch.ts";

describeGraftCases("Graft's own stores", ({ valid, broken }) => {
  describeClients("by import", ({ client, newStore }) => {
    it.each(valid)("$name gives Graft's manifests, files and plan", async ({ store: folder, json }) => {
      const { source_manifest, request, plan, target_manifest } = json("expected.json");
      const roots = { revisions: request.forget, streams: request.forget_streams };
      const store = newStore();
      const copy = join(scratchFolder(), "copy");

      await store.import(folder);
      await store.export(copy);

      expect(JSON.stringify(await store.manifest())).toBe(JSON.stringify(source_manifest));
      expect(filesIn(copy)).toEqual(filesIn(folder));
      expect((await store.preview(roots)).removed).toEqual(plan.removed);
      await store.forget(roots, { approve: true });
      expect(await store.manifest()).toEqual(target_manifest);
    });

    const backups = valid.filter(({ directory }) => existsSync(join(directory, "bundle")));
    it.each(backups)("the bundle of $name comes in with its receipt, and no other", async ({ directory, json }) => {
      const store = newStore();
      const receipt = json("receipt.json");
      const bundle = join(directory, "bundle");

      await expect(store.import(bundle, { receipt: { ...receipt, scope: "other" } })).rejects.toMatchObject({
        code: "receipt_mismatch",
      });
      await store.import(bundle, { receipt });

      expect((await store.manifest()).id).toBe(receipt.manifest);
    });

    it.each(broken)("$name is refused by file, and creates no store", async ({ store: folder }) => {
      const store = newStore();

      await expect(store.import(folder)).rejects.toMatchObject({
        category: "invalid",
        message: expect.stringMatching(/^"[^"]+": /),
      });

      expect(await client().stores()).not.toContain(store.name);
    });
  });
});
