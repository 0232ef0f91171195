import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import type { GivenIdentifier } from "../../store/identifiers/given.ts";
import type { Call } from "../transports/transport.ts";

export type RequestsEverywhere = Omit<OutputOf<"forgetEverywhere">, "next">;

export interface EverywhereMethods {
  /**
   * Requests a person's erasure in each store where the caller has the role `request`. Each request awaits approval
   * in its own store. Check `everyStore`, and each item for an `error`. Only where its `standing` is
   * "present" does the identifier lead to any data.
   */
  forgetEverywhere(
    who: GivenIdentifier,
    options?: Omit<InputOf<"forgetEverywhere">, "who" | "after">,
  ): Promise<RequestsEverywhere>;
}

export function everywhereMethods(call: Call): EverywhereMethods {
  return {
    async forgetEverywhere(who, options) {
      const items: RequestsEverywhere["items"] = [];
      const skipped: RequestsEverywhere["skipped"] = [];
      for (let after: string | undefined; ; ) {
        const page = await call("forgetEverywhere", { ...options, who, after });
        items.push(...page.items);
        skipped.push(...page.skipped);
        if (page.next === undefined) return { items, skipped, everyStore: page.everyStore };
        after = page.next;
      }
    },
  };
}
