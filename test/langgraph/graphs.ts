import { Annotation, START, StateGraph } from "@langchain/langgraph";

export const Said = Annotation.Root({
  said: Annotation({ reducer: (all, more) => all.concat(more), default: () => [] }),
});

/** A graph whose one node is a function or a subgraph. */
export const graphOf = (node = () => ({ said: ["ok"] }), options = {}) =>
  new StateGraph(Said).addNode("node", node).addEdge(START, "node").compile(options);

export const runOf = (thread_id, user_id) => ({ configurable: { thread_id, user_id } });

export async function idsIn(store) {
  const ids = [];
  for await (const { id } of store.list({ prefix: "langgraph/" })) ids.push(id);
  return ids;
}
