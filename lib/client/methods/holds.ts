import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import type { GivenIdentifier } from "../../store/identifiers/given.ts";
import type { Call } from "../transports/transport.ts";

export type Hold = OutputOf<"listHolds">["holds"][number];
export type HoldTarget = InputOf<"placeHold">["target"];

export interface HoldMethods {
  /** Keeps a person's data, an id or the whole store from being forgotten. An unknown target is refused. */
  hold(target: HoldTarget, options?: { readonly idempotencyKey?: string }): Promise<Hold>;
  holds(query?: { readonly subject?: GivenIdentifier }): Promise<Hold[]>;
  /** Requests that waited for the hold go on by themselves. */
  releaseHold(hold: string | Hold): Promise<Hold>;
}

export function holdMethods(call: Call, store: string): HoldMethods {
  return {
    hold: (target, options) => call("placeHold", { store, target }, options),
    holds: async (query) => (await call("listHolds", { ...query, store })).holds,
    releaseHold: (hold) => call("releaseHold", { store, hold: typeof hold === "string" ? hold : hold.id }),
  };
}
