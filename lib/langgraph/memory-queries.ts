import type { ListNamespacesOperation, MatchCondition } from "@langchain/langgraph-checkpoint";

// What a search's filter and a listing of namespaces mean. LangGraph defines both by its InMemoryStore.

const OPERATORS = new Map<string, (value: unknown, operand: unknown) => boolean>([
  ["$eq", (value, operand) => value === operand],
  ["$ne", (value, operand) => value !== operand],
  ["$gt", (value, operand) => Number(value) > Number(operand)],
  ["$gte", (value, operand) => Number(value) >= Number(operand)],
  ["$lt", (value, operand) => Number(value) < Number(operand)],
  ["$lte", (value, operand) => Number(value) <= Number(operand)],
  ["$in", (value, operand) => Array.isArray(operand) && operand.includes(value)],
  ["$nin", (value, operand) => !(Array.isArray(operand) && operand.includes(value))],
]);

/** An object or a list that is not made of operators matches nothing, since it would be compared by identity. */
function meets(value: unknown, condition: unknown): boolean {
  if (typeof condition !== "object" || condition === null) return value === condition;
  return Object.entries(condition).every(([name, operand]) => OPERATORS.get(name)?.(value, operand));
}

export function passesFilter(value: Record<string, unknown>, filter: Record<string, unknown> | undefined): boolean {
  return Object.entries(filter ?? {}).every(([field, condition]) => meets(value[field], condition));
}

function matches(namespace: readonly string[], { matchType, path }: MatchCondition): boolean {
  const start = matchType === "prefix" ? 0 : namespace.length - path.length;
  return path.length <= namespace.length && path.every((label, at) => label === "*" || label === namespace[start + at]);
}

/** The labels with which every match must start. */
export function fixedLabels({ matchConditions }: ListNamespacesOperation): string[] {
  const path = matchConditions?.find(({ matchType }) => matchType === "prefix")?.path ?? [];
  return path.includes("*") ? path.slice(0, path.indexOf("*")) : path;
}

export async function pageOfNamespaces(
  namespaces: AsyncIterable<string[]>,
  { matchConditions = [], maxDepth, offset = 0, limit = Infinity }: ListNamespacesOperation,
): Promise<string[][]> {
  // No label holds a colon.
  const paths = new Set<string>();
  for await (const namespace of namespaces) {
    if (matchConditions.every((each) => matches(namespace, each))) paths.add(namespace.slice(0, maxDepth).join(":"));
  }
  const sorted = [...paths].sort((a, b) => a.localeCompare(b));
  return sorted.slice(offset, offset + limit).map((path) => path.split(":"));
}
