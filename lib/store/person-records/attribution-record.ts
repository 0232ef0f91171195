import type { Graph } from "../../storage/catalog/graph.ts";

/**
 * An attribution says that an existing revision is about a person. Adding a dependency would change the revision's
 * digest, so the attribution is a separate record that depends on both.
 */
export const ATTRIBUTION_PREFIX = "forgetgate/attribution/";
export const ATTRIBUTION_FORMAT = 1;

export const isAttributionRow = (graph: Graph, row: number): boolean =>
  graph.names.startsWith(row, ATTRIBUTION_PREFIX) && graph.kind(row) === "revision";
