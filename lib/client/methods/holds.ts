import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import { allPages } from "../../kernel/common/all-pages.ts";
import type { GivenIdentifier } from "../../store/identifiers/given.ts";
import { collect } from "../calls/pages.ts";
import type { Call } from "../transports/transport.ts";

export type Hold = OutputOf<"listHolds">["holds"][number];
export type FreedRequest = OutputOf<"previewRelease">["items"][number];
export type HoldTarget = InputOf<"placeHold">["target"];

export interface HoldOptions {
  /** Its case reference. It outlives the hold only if it matches one of the store's `ticketPatterns`. */
  readonly reference?: string | undefined;
  readonly idempotencyKey?: string;
}

export interface HoldMethods {
  /** Keeps a person's data, an id or the whole store from being forgotten. An unknown target is refused. */
  hold(target: HoldTarget, options?: HoldOptions): Promise<Hold>;
  /** `subject` gives the holds that were placed on a person, and `keeping` every hold that keeps any of their data. */
  holds(query?: { readonly subject?: GivenIdentifier; readonly keeping?: GivenIdentifier }): Promise<Hold[]>;
  /** The approved requests that releasing the hold would set going. It changes nothing. */
  previewRelease(hold: string | Hold): Promise<FreedRequest[]>;
  /** Requests that waited for the hold go on by themselves. */
  releaseHold(hold: string | Hold): Promise<Hold>;
}

const idOfHold = (hold: string | Hold): string => (typeof hold === "string" ? hold : hold.id);

export function holdMethods(call: Call, store: string): HoldMethods {
  return {
    hold: (target, { reference, ...options } = {}) => call("placeHold", { store, target, reference }, options),
    holds: async (query) => (await call("listHolds", { ...query, store })).holds,
    previewRelease: (hold) =>
      collect(allPages((after?: string) => call("previewRelease", { store, hold: idOfHold(hold), after }))),
    releaseHold: (hold) => call("releaseHold", { store, hold: idOfHold(hold) }),
  };
}
