import { type Caller, hasRole } from "../access/roles.ts";
import type { Context } from "../core/context.ts";
import type { Attempted } from "../register/bulk.ts";
import { getRequest } from "../requests/request-table.ts";

interface Page<Outcome> {
  readonly items: readonly ({ readonly store: string } & Outcome)[];
  readonly next?: string | undefined;
  readonly everyStore: boolean;
}

type Remembered = Page<{ readonly id: string } | { readonly code: string }>;

/** A refusal's own message may name the person, so only its code is stored. */
const REFUSED_BEFORE = "The first call with this idempotency key was refused here. Use a new key to try again.";

/** The `replay` of a Forget in many stores: a repeat gives the first call's requests as they now stand. */
export const replayEverywhere = {
  remember({ items, next, everyStore }: Page<{ request: { id: string } } | { error: { code: string } }>): string {
    const outcomes = items.map(({ store, ...item }) =>
      "request" in item ? { store, id: item.request.id } : { store, code: item.error.code },
    );
    return JSON.stringify({ items: outcomes, next, everyStore } satisfies Remembered);
  },

  async recall(ctx: Context, _input: unknown, remembered: string, caller: Caller): Promise<Page<Attempted>> {
    const page: Remembered = JSON.parse(remembered);
    // The route asks for no role, and the caller may have lost one since.
    const items = page.items
      .filter(({ store }) => hasRole(caller, store, "request"))
      .map(async ({ store, ...item }) =>
        "id" in item
          ? { store, request: await getRequest(ctx, item.id) }
          : { store, error: { code: item.code, message: REFUSED_BEFORE } },
      );
    return { ...page, items: await Promise.all(items) };
  },
};
