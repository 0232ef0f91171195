import { invalid } from "../errors/errors.ts";
import { canonicalJson } from "./canonical.ts";
import { type DocumentForm, parseDocument } from "./document.ts";
import { dedupeReferences, type Reference, referenceKey } from "./reference.ts";

export interface Selection {
  readonly roots: Reference[];
  /** The closure of the roots. */
  readonly artifacts: Reference[];
}

type SelectionDocument = Selection & { readonly format: 1 };

function rebuild(fields: { readonly roots?: unknown; readonly artifacts?: unknown }): SelectionDocument {
  const roots = dedupeReferences(fields.roots as Reference[]);
  if (roots.length === 0) throw invalid("empty_selection", "A selection needs at least one root.");
  return { format: 1, roots, artifacts: dedupeReferences(fields.artifacts as Reference[]) };
}

const FORM: DocumentForm<SelectionDocument> = { name: "selection", code: "invalid_selection", lenient: true, rebuild };

export function encodeSelection(selection: Selection): Buffer {
  return canonicalJson(rebuild(selection));
}

/** Checks the document alone. Whether `artifacts` is the closure of `roots` depends on the store. */
export function parseSelection(bytes: Uint8Array): Selection {
  const { roots, artifacts } = parseDocument(bytes, FORM);
  return { roots, artifacts };
}

/** The roots and all that they depend on, breadth-first. `dependenciesOf` answers for a whole level, in its order. */
export async function closure(
  roots: readonly Reference[],
  dependenciesOf: (level: Reference[]) => Promise<Reference[][]> | Reference[][],
  maxArtifacts: number,
): Promise<Reference[]> {
  const queue: Reference[] = [];
  const queued = new Set<string>();
  const enqueue = (reference: Reference): void => {
    const key = referenceKey(reference);
    if (queued.has(key)) return;
    if (queue.length >= maxArtifacts) {
      throw invalid("limit", `The roots and their dependencies are more than the limit of ${maxArtifacts} artifacts.`);
    }
    queued.add(key);
    queue.push(reference);
  };
  dedupeReferences(roots).forEach(enqueue);
  for (let read = 0; read < queue.length; ) {
    const level = queue.slice(read);
    read = queue.length;
    for (const dependencies of await dependenciesOf(level)) dependencies.forEach(enqueue);
  }
  return queue;
}
