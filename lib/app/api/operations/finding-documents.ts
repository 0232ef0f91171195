import { z } from "zod";
import { documentId } from "../../../features/evidence/formats.ts";
import { holdsKeeping, pendingRedactions } from "../../../features/evidence/pending.ts";
import { getEvidence } from "../../../features/evidence/record.ts";
import { documentTrail, foundDocuments } from "../../../features/evidence/schemas.ts";
import { type Caller, hasRole } from "../../../kernel/access/roles.ts";
import { store } from "../../../kernel/common/schemas.ts";
import { defineOperation } from "../definition/operation.ts";
import { inDocumentPath } from "../schemas/evidence.ts";
import { PLANNERS } from "./request-access.ts";

const MOST_FOUND = 100;

/** That something is held, or about to be redacted, is not for everyone who may read it. */
const seesPlans = (caller: Caller, store: string): boolean => hasRole(caller, store, "void", "hold", ...PLANNERS);

export const findDocuments = defineOperation({
  summary: "Lists documents newest first, or finds them by date, code or id, and with `read` by title or signer",
  method: "POST",
  path: "/stores/{store}/documents/find",
  access: ["read", "void", "audit"],
  input: z.strictObject({
    store,
    text: z.string().max(400).optional().describe("A document must match every word. Default: all documents."),
    timeZone: z.string().max(64).optional().describe("In which a date is meant, such as Australia/Sydney"),
    after: documentId.optional(),
    limit: z.int().min(1).max(MOST_FOUND).default(MOST_FOUND),
  }),
  output: foundDocuments,
  async handler(ctx, caller, { store, ...search }) {
    const { findDocuments } = await import("../../../features/evidence/search.ts");
    // Read first: a request that ends meanwhile has left its redaction for the search to see.
    const pending = seesPlans(caller, store) ? await pendingRedactions(ctx, store) : undefined;
    const found = await findDocuments(ctx, store, { ...search, seesPersonal: hasRole(caller, store, "read") });
    const items = found.items.map((item) => (item.redaction ? item : { ...item, pending: pending?.get(item.id) }));
    return { ...found, items };
  },
});

export const getTrail = defineOperation({
  summary: "Gives a document's trail and other evidence, which name nobody, with its holds and any pending redaction",
  method: "GET",
  path: "/stores/{store}/documents/{document}/trail",
  access: ["read", "void", "audit"],
  input: z.object(inDocumentPath),
  output: documentTrail,
  async handler(ctx, caller, { store, document }) {
    const pending = seesPlans(caller, store) ? await pendingRedactions(ctx, store) : undefined;
    const record = await getEvidence(ctx, store, document);
    if (!pending || record.redaction) return record;
    return { ...record, pending: pending.get(document) ?? [], holds: await holdsKeeping(ctx, store, document) };
  },
});
