import type { Attempted } from "../../../features/register/bulk.ts";
import type { FiledInStores, SubjectStatus } from "../../../features/register/everywhere.ts";
import { getRequest } from "../../../forget/requests/request-table.ts";
import { type Caller, hasRole } from "../../../kernel/access/roles.ts";
import type { Context } from "../../../kernel/ports/context.ts";

interface StoresPage<Outcome> {
  readonly items: readonly ({ readonly store: string; readonly standing?: SubjectStatus | undefined } & Outcome)[];
  readonly skipped?: Readonly<FiledInStores["skipped"]>;
  readonly next?: string | undefined;
  readonly everyStore: boolean;
}

type Remembered = StoresPage<{ readonly id: string } | { readonly code: string }>;

/** A refusal's own message may name the person, so only its code is stored. */
const REFUSED_BEFORE = "The first call with this idempotency key was refused here. Use a new key to try again.";

/** The `replay` of a Forget in many stores: a repeat gives the first call's requests as they now stand. */
export const replayEverywhere = {
  remember({
    items,
    skipped,
    next,
    everyStore,
  }: StoresPage<{ request: { id: string } } | { error: { code: string } }>): string {
    const outcomes = items.map(({ store, standing, ...item }) =>
      "request" in item ? { store, standing, id: item.request.id } : { store, standing, code: item.error.code },
    );
    return JSON.stringify({ items: outcomes, skipped, next, everyStore } satisfies Remembered);
  },

  async recall(ctx: Context, _input: unknown, remembered: string, caller: Caller): Promise<StoresPage<Attempted>> {
    const page: Remembered = JSON.parse(remembered);
    // The route asks for no role, and the caller may have lost one since.
    const isAllowed = ({ store }: { store: string }): boolean => hasRole(caller, store, "request");
    const items = page.items
      .filter(isAllowed)
      .map(async ({ store, standing, ...item }) =>
        "id" in item
          ? { store, standing, request: await getRequest(ctx, item.id) }
          : { store, standing, error: { code: item.code, message: REFUSED_BEFORE } },
      );
    return { ...page, items: await Promise.all(items), skipped: page.skipped?.filter(isAllowed) };
  },
};
