import type { OutputOf } from "../../app/api/registry.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import type { Call } from "../transports/transport.ts";
import { idOf } from "./id-of.ts";
import type { RequestLike } from "./requests.ts";

export type Rebuildable = OutputOf<"listRebuildable">["items"][number];

export interface RebuildingMethods {
  /** Each artifact that a Forget removed and that also had surviving inputs: its key, and current references to those. */
  rebuildable(request: RequestLike, options?: { readonly pageSize?: number }): AsyncIterable<Rebuildable>;
}

export function rebuildingMethods(call: Call, store: string): RebuildingMethods {
  return {
    rebuildable: (request, { pageSize: limit } = {}) =>
      allPages((after?: number) => call("listRebuildable", { store, request: idOf(request), after, limit })),
  };
}
