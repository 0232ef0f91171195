import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Graph } from "../../storage/catalog/graph.ts";
import type * as schemas from "./schemas.ts";

/** The most entries in any one list of what an import or a restore did. */
export const MAX_LISTED_ITEMS = 10_000;

export type ItemName = Inferred<typeof schemas.named>;

/** It has only its key once the store no longer knows its name. */
export type NamedItem = Inferred<typeof schemas.namedItem>;

export function itemNameOf(graph: Graph, row: number): ItemName {
  const kind = graph.kind(row);
  const revision = kind === "revision" ? graph.digest(row) : undefined;
  return { kind: kind === "decision" ? "stream" : kind, name: graph.name(row), revision };
}

export function namedItem(graph: Graph, row: number): NamedItem {
  return { key: graph.handle(row), ...itemNameOf(graph, row) };
}
