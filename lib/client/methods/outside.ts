import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import type { Purge } from "../../features/outside/purge-event.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { inBatches } from "../calls/pages.ts";
import { type RevisionLike, toReference } from "../calls/reference.ts";
import type { Call } from "../transports/transport.ts";

export type Destination = OutputOf<"listDestinations">["destinations"][number];
export type OutsideCopy = OutputOf<"markCopyDestroyed">;
export type DestinationOptions = Pick<InputOf<"addDestination">, "deferred" | "identifiers">;

export interface OutsideMethods {
  /** The key of each reference, in order. It is opaque and the same in every generation, so index by it. */
  keysOf(references: readonly RevisionLike[]): Promise<string[]>;
  /**
   * Every Forget then calls the URL, or sends to the queue that the construct gave this name, and waits for the
   * acknowledgement. Adding a name again changes only its URL.
   */
  addDestination(
    name: string,
    to: string | { readonly queue: string },
    options?: DestinationOptions,
  ): Promise<OutputOf<"addDestination"> & { readonly secret: string }>;
  /** Every Forget then leaves a task to erase there by hand, as an outside copy. */
  addDestination(name: string): Promise<OutputOf<"addDestination">>;
  destinations(): Promise<Destination[]>;
  /** For a deferred destination: says that the call with this ticket has been carried out, and how much was removed. */
  acknowledgePurge(call: Pick<Purge, "ticket">, report: { readonly count: number }): Promise<void>;
  /** For a deferred destination that has lost calls: has those that it has not acknowledged sent again. It does not wait. */
  resendPurges(name: string): Promise<void>;
  /** Gives the outside copy that receipts list in its place. */
  removeDestination(name: string): Promise<OutsideCopy>;
  /** Those that are not marked destroyed, or with `all` every one. */
  copies(options?: { readonly all?: boolean }): AsyncIterable<OutsideCopy>;
  /** Call it before you copy data out by your own means, and keep its `mark` with the copy. Receipts list the copy until it is marked destroyed. */
  recordCopy(options?: { readonly digest?: string }): Promise<OutputOf<"recordCopy">>;
  markDestroyed(copy: string): Promise<OutsideCopy>;
}

export function outsideMethods(call: Call, store: string): OutsideMethods {
  const addDestination = (
    name: string,
    to?: string | { readonly queue: string },
    options?: DestinationOptions,
  ): Promise<OutputOf<"addDestination">> => {
    // Whatever is no queue goes as the URL, so that a mistake is refused and never makes a manual destination.
    const where = typeof to === "object" && to?.queue !== undefined ? { queue: to.queue } : { url: to as string };
    return call("addDestination", { ...options, ...where, store, name });
  };
  return {
    keysOf: (given) =>
      inBatches(given, async (batch) => {
        const references = batch.map((each) => toReference(each));
        return (await call("artifactKeys", { store, references })).keys;
      }),
    addDestination: addDestination as OutsideMethods["addDestination"],
    destinations: async () => (await call("listDestinations", { store })).destinations,
    async acknowledgePurge({ ticket }, { count }) {
      if (!ticket) throw invalid("invalid_ticket", "The call has no ticket, because its destination is not deferred.");
      await call("acknowledgePurge", { store, ticket, count });
    },
    async resendPurges(name) {
      await call("resendPurges", { store, name });
    },
    removeDestination: (name) => call("removeDestination", { store, name }),
    copies: ({ all } = {}) =>
      allPages((after?: string) => call("listCopies", { store, after, show: all ? "all" : "outstanding" })),
    recordCopy: (options) => call("recordCopy", { ...options, store }),
    markDestroyed: (copy) => call("markCopyDestroyed", { store, copy }),
  };
}
