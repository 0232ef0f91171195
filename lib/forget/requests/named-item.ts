import type { Digest } from "../../kernel/common/digest.ts";
import type { Graph } from "../../storage/image/graph.ts";
import type { Handle } from "../../storage/journal/handles.ts";

/** The most entries in any one list of what an import or a restore did. */
export const MAX_LISTED_ITEMS = 10_000;

export interface Named {
  readonly kind: "revision" | "selection" | "stream" | "content" | "lost";
  /** The id, the stream name, the selection's digest, or what is known of something lost. */
  readonly name: string;
  readonly revision?: Digest | undefined;
}

/** It has only its key once the store no longer knows its name. */
export interface NamedItem extends Partial<Named> {
  readonly key: Handle;
}

export function named(graph: Graph, row: number): Named {
  const kind = graph.kind(row);
  const revision = kind === "revision" ? graph.digest(row) : undefined;
  return { kind: kind === "decision" ? "stream" : kind, name: graph.name(row), revision };
}

export function namedItem(graph: Graph, row: number): NamedItem {
  return { key: graph.handle(row), ...named(graph, row) };
}
