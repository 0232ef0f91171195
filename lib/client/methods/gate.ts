import type { InputOf, OutputOf } from "../../app/api/registry.ts";
import { at } from "../../kernel/common/collections.ts";
import { invalid } from "../../kernel/errors/errors.ts";
import { inBatches } from "../calls/pages.ts";
import { type ReferenceLike, type RevisionLike, toReference } from "../calls/reference.ts";
import type { Call } from "../transports/transport.ts";

export type Purpose = InputOf<"admit">["purpose"];
export type Admission = OutputOf<"admit">;
export type Rebound = OutputOf<"rebind">["results"][number];

export interface GateMethods {
  /** Whether a copy that was taken at `mark`, or in `generation`, may be used. A denial is returned, not thrown. */
  admit(request: {
    readonly purpose: Purpose;
    readonly generation?: number;
    readonly mark?: string;
  }): Promise<Admission>;
  /** The admission of each reference's generation, in order. */
  admitMany(references: readonly ReferenceLike[], purpose: Purpose): Promise<Admission[]>;
  /** What became of each reference, in order, whatever its generation. */
  rebind(references: readonly RevisionLike[]): Promise<Rebound[]>;
  /** Those of the references that are forgotten, as they were given. */
  forgotten<Given extends RevisionLike>(references: readonly Given[]): Promise<Given[]>;
}

export function gateMethods(call: Call, store: string): GateMethods {
  const rebind: GateMethods["rebind"] = (given) =>
    inBatches(given, async (batch) => {
      const references = batch.map((each) => toReference(each));
      return (await call("rebind", { store, references })).results;
    });

  const generationOf = (given: ReferenceLike): number => {
    const reference = toReference(given);
    if (reference.store === store) return reference.generation;
    throw invalid("wrong_store", `The reference to "${reference.id}" does not belong to store ${store}.`);
  };

  return {
    rebind,
    admit: (request) => call("admit", { ...request, store }),
    admitMany: (references, purpose) =>
      inBatches(references, async (batch) => {
        const wanted = batch.map(generationOf);
        const generations = [...new Set(wanted)];
        const { admissions } = await call("admitMany", { store, purpose, generations });
        return wanted.map((generation) => at(admissions, generations.indexOf(generation)));
      }),
    async forgotten(references) {
      const results = await rebind(references);
      return references.filter((_, index) => results[index]?.status === "forgotten");
    },
  };
}
