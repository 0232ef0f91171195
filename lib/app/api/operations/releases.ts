import { z } from "zod";
import { digest, store } from "../../../kernel/common/schemas.ts";
import { bareReference } from "../../../kernel/graft/schemas.ts";
import { allReleaseParts, parseReleaseRoot, planRelease, releaseRootOf } from "../../../kernel/graft/vocabulary.ts";
import { reference } from "../../../store/access/schemas.ts";
import { readSelection, select } from "../../../store/decisions/selections.ts";
import { read } from "../../../store/reads/read.ts";
import { saveMany } from "../../../store/saves/save.ts";
import { defineOperation } from "../definition/operation.ts";
import { base64 } from "../schemas/common.ts";

const part = base64.transform((text) => Buffer.from(text, "base64"));

export const saveRelease = defineOperation({
  summary: "Stores a vocabulary release that Graft has authored",
  method: "POST",
  path: "/stores/{store}/releases",
  access: ["write"],
  input: z.strictObject({
    store,
    bindings: part,
    vocabulary: part,
    dictionaries: z.array(z.strictObject({ source: part, export: part })),
    context: part,
  }),
  output: z.object({ selection: digest, root: reference }),
  async handler(ctx, _caller, { store, ...parts }) {
    const { saves, root } = planRelease(parts);
    await saveMany(ctx, store, saves);
    const selection = await select(ctx, store, [root]);
    return { selection: selection.id, root: selection.roots[0] as z.input<typeof reference> };
  },
});

export const describeRelease = defineOperation({
  summary: "Names the parts of the release that a selection identifies",
  method: "POST",
  path: "/stores/{store}/releases/describe",
  access: ["read"],
  input: z.strictObject({ store, selection: digest }),
  output: z.object({
    root: reference,
    references: z.object({
      bindings: bareReference,
      vocabulary: bareReference,
      dictionaries: z.array(z.object({ id: z.string(), source: bareReference, export: bareReference })),
      context: bareReference,
    }),
    parts: z.array(bareReference).describe("The roots that forget the whole release"),
  }),
  async handler(ctx, _caller, { store, selection }) {
    const selected = await readSelection(ctx, store, selection);
    const root = releaseRootOf(selected) as z.input<typeof reference>;
    const { bytes, dependencies } = await read(ctx, store, root);
    const references = parseReleaseRoot(bytes, dependencies);
    return { root, references, parts: allReleaseParts(root, references) };
  },
});
