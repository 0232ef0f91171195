import type { Graph } from "../../storage/image/graph.ts";

/** A revision's digest covers its dependencies, so it is linked to a person by a record that depends on them both. */
export const ATTRIBUTION_PREFIX = "forgetgate/attribution/";
export const ATTRIBUTION_FORMAT = 1;

export const isAttributionRow = (graph: Graph, row: number): boolean =>
  graph.names.startsWith(row, ATTRIBUTION_PREFIX) && graph.kind(row) === "revision";
