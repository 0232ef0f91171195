import pMap from "p-map";
import type { Request } from "../../forget/requests/request.ts";
import type { Inferred } from "../../kernel/common/inferred.ts";
import { ForgetgateError } from "../../kernel/errors/errors.ts";
import type * as schemas from "./schemas.ts";

export type Attempted = { readonly request: Request } | { readonly error: Inferred<typeof schemas.itemError> };

/** Acts on each item by itself, so that one refusal holds up no other. An item that needs nothing is left out. */
export async function attemptEach<Item extends object>(
  items: readonly Item[],
  act: (item: Item) => Promise<Request | undefined>,
): Promise<(Item & Attempted)[]> {
  const attempt = async (item: Item): Promise<(Item & Attempted)[]> => {
    try {
      const request = await act(item);
      return request ? [{ ...item, request }] : [];
    } catch (error) {
      if (!(error instanceof ForgetgateError)) throw error;
      return [{ ...item, error: { code: error.code, message: error.message } }];
    }
  };
  return (await pMap(items, attempt, { concurrency: 16 })).flat();
}
