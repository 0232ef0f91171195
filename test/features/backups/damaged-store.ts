import { intakeItemsOf, previewIntake } from "../../../lib/forget/control/intake-items.ts";
import { getRequest } from "../../../lib/forget/requests/request-table.ts";
import { submitRequest } from "../../../lib/forget/requests/submit.ts";
import { evictWhere } from "../../../lib/storage/catalog/cache.ts";
import { headOf } from "../../../lib/storage/journal/journal.ts";
import { connected } from "../transfer/fixtures.ts";

export const ADA = "ada@example.org";
export const BOB = "bob@example.org";

/** A store with shorthands for damaging it, and for restoring its newest managed backup. */
export async function damageableStore() {
  const product = await connected();
  const { ctx, content, store, rested } = product;
  const keyOf = (text: string) => [...content.objects].find(([, body]) => body.includes(text))[0];
  const change = (key: string, edit: (body: Buffer) => void) => {
    const body = Buffer.from(content.objects.get(key));
    edit(body);
    content.objects.set(key, body);
    evictWhere(ctx, () => true);
  };
  const newestBackup = async (terms) => {
    const { image, generation } = (await headOf(ctx, "s")).backups.at(-1);
    return { kind: "backup", name: image.name, generation, salvage: false, ...terms };
  };
  return {
    ...product,
    keyOf,
    /** Deletes the objects whose keys have this part. */
    lose(part = "") {
      for (const key of product.keys("content", part)) content.objects.delete(key);
      evictWhere(ctx, () => true);
    },
    async ids() {
      const ids = [];
      for await (const { id } of store.list()) if (!id.startsWith("forgetgate/")) ids.push(id);
      return ids;
    },
    /** Changes the first byte of a text where it is stored. */
    flip: (text: string, key = keyOf(text)) =>
      change(key, (body) => body.fill("#", body.indexOf(text), body.indexOf(text) + 1)),
    /** Leaves nothing of an object's head, and so no way to tell its records. */
    garble: (key: string) => change(key, (body) => body.fill("#", 0, 200)),
    dryRun: async (terms = {}) => previewIntake(ctx, "s", "restore", await newestBackup(terms)),
    async restore(terms = {}) {
      const request = await rested(
        await submitRequest(ctx, "s", { kind: "restore", by: "operator", source: await newestBackup(terms) }),
      );
      const intake = request.results.at(-1)?.intake;
      return { request, intake, items: intake && (await intakeItemsOf(ctx, request)) };
    },
    request: (id: string) => getRequest(ctx, id),
  };
}

export const names = (items) =>
  items
    .map(({ name }) => name)
    .filter((name) => !name?.startsWith("forgetgate/"))
    .sort();
