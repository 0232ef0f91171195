import { refuseBrokenAddress } from "../../forget/planner/resolve-roots.ts";
import type { Request } from "../../forget/requests/request.ts";
import { NO_ROOTS } from "../../forget/requests/roots.ts";
import { recordRequest } from "../../forget/requests/submit.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { identifierOf } from "../../store/person-records/spellings.ts";
import { type Asker, findAsker } from "../register/asker.ts";
import { type Filing, registerTermsOf } from "../register/file-request.ts";
import { writeNote } from "../register/notes.ts";

/**
 * Records an access request. Its roots only name the person for the register: it has no execution, so nothing is
 * removed.
 */
export async function enterAccess(
  ctx: Context,
  store: string,
  { identifier, people }: Asker,
  by: string,
  filing: Filing,
): Promise<Request> {
  const register = { ...(await registerTermsOf(ctx, store, filing, [identifier])), askers: people };
  const roots = { ...NO_ROOTS, subjects: [identifier] };
  const request = await recordRequest(ctx, store, { kind: "access", by, roots, register });
  if (register.hasNote) await writeNote(ctx, request, filing);
  return request;
}

/** Enters a request for access, to be answered later. Someone whom the store does not know is owed an answer too. */
export async function fileAccess(
  ctx: Context,
  store: string,
  who: string,
  by: string,
  filing: Filing = {},
): Promise<Request> {
  await readingAfresh(ctx, store, (image) => refuseBrokenAddress(image, identifierOf(who)));
  return enterAccess(ctx, store, await findAsker(ctx, store, who), by, filing);
}
