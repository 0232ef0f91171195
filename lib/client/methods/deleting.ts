import type { OutputOf } from "../../app/api/registry.ts";
import type { Call } from "../transports/transport.ts";

/** One id, several, or every id that starts with a prefix. */
export type DeleteTarget = string | { readonly ids: readonly string[] } | { readonly prefix: string };

export interface DeleteOptions {
  /** Also deletes what derives from the items. Without it, that refuses the call with `has_dependents`. */
  readonly cascade?: boolean;
}

export interface DeletingMethods {
  /**
   * Deletes every revision of the items, all or none, and gives how many that was. Nothing reads or lists them from
   * then on, and their bytes go within an hour. Deleting what is absent succeeds.
   */
  delete(target: DeleteTarget, options?: DeleteOptions): Promise<OutputOf<"deleteItems">>;
}

export function deletingMethods(call: Call, store: string): DeletingMethods {
  return {
    delete: (target, options) =>
      call("deleteItems", { ...options, ...(typeof target === "string" ? { ids: [target] } : target), store }),
  };
}
