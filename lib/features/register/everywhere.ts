import type { Request } from "../../forget/requests/request.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { type SubjectStanding, standingOf } from "../../store/people/standing.ts";
import { identifierOf } from "../../store/person-records/spellings.ts";
import { type Attempted, attemptEach } from "./bulk.ts";
import { type Filing, fileRequest } from "./file-request.ts";

export type SubjectStatus = SubjectStanding["status"];

export interface FiledInStores {
  /** A store that could not be read has no `standing`. */
  readonly items: ({ readonly store: string; readonly standing?: SubjectStatus | undefined } & Attempted)[];
  readonly skipped: { readonly store: string; readonly standing: SubjectStatus }[];
}

interface EverywhereOptions {
  readonly by: string;
  readonly wherePresent: boolean | undefined;
  readonly filing: Filing & Pick<Request, "verify">;
}

/** Requests one person's erasure in each of these stores, and says where each stood with them. */
export async function forgetInStores(
  ctx: Context,
  stores: readonly string[],
  who: string,
  { by, wherePresent, filing }: EverywhereOptions,
): Promise<FiledInStores> {
  const identifier = identifierOf(who);
  const standings = new Map<string, SubjectStatus>();
  const filed = await attemptEach(
    stores.map((store) => ({ store })),
    async ({ store }) => {
      const { status } = await readingAfresh(ctx, store, (image) => standingOf(image, identifier));
      standings.set(store, status);
      return wherePresent && status !== "present" ? undefined : fileRequest(ctx, store, { subject: who }, by, filing);
    },
  );
  const asked = new Set(filed.map(({ store }) => store));
  return {
    items: filed.map((item) => ({ ...item, standing: standings.get(item.store) })),
    skipped: stores.flatMap((store) => {
      const standing = standings.get(store);
      return standing && !asked.has(store) ? { store, standing } : [];
    }),
  };
}
