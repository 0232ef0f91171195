import { randomUUID } from "node:crypto";
import { AIMessage, type BaseMessage, RemoveMessage } from "@langchain/core/messages";
import { type BaseCheckpointSaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import type { StoreClient } from "../../../lib/index.ts";
import { noise } from "../../noise.ts";
import { builtLangGraph } from "../../rig.ts";
import { Cleanups, type Comparison, compare } from "./compare.ts";

interface Shape {
  readonly label: string;
  /** For each thousand calls of the run. */
  readonly threads: number;
  /** Of each thread. */
  readonly turns: number;
  /** How many messages the state keeps. */
  readonly window: number;
}

const WARM_UP: Shape = { label: "", threads: 12, turns: 5, window: Infinity };
const SHAPES: readonly Shape[] = [
  { label: "threads of 5 turns", threads: 40, turns: 5, window: Infinity },
  { label: "threads of 100 turns", threads: 1, turns: 100, window: Infinity },
  { label: "1,000 turns, 10 messages kept", threads: 0.2, turns: 1000, window: 10 },
];

const MESSAGE_CHARACTERS = 200;
const text = (): string => noise(randomUUID(), MESSAGE_CHARACTERS / 2).toString("hex");

/** One node, which answers at once: a turn reads one checkpoint, and saves three and two pending writes. */
function turnTaker(checkpointer: BaseCheckpointSaver, window: number): (turn: Turn) => Promise<void> {
  const dropped = (messages: BaseMessage[]): BaseMessage[] =>
    messages.slice(0, Math.max(0, messages.length + 1 - window)).map(({ id = "" }) => new RemoveMessage({ id }));
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("answer", ({ messages }) => ({ messages: [...dropped(messages), new AIMessage(text())] }))
    .addEdge(START, "answer")
    .compile({ checkpointer });
  return async ({ thread, number }) => {
    const configurable = { thread_id: thread, user_id: thread };
    const { messages } = await graph.invoke({ messages: [text()] }, { configurable });
    if (messages.length !== Math.min(2 * number, window)) throw new Error(`Turn ${number} has lost messages.`);
  };
}

interface Turn {
  readonly thread: string;
  /** From 1. */
  readonly number: number;
}

/** The threads take turns. Each is about a person of its own, who is new at its first turn. */
function turnsOf(shape: Shape, calls: number): Turn[] {
  const threads = Array.from({ length: Math.ceil((shape.threads * calls) / 1000) }, () => randomUUID());
  return Array.from({ length: shape.turns }, (_, index) =>
    threads.map((thread) => ({ thread, number: index + 1 })),
  ).flat();
}

/** Times the same graph on both savers. */
export async function* langGraphTurns(
  postgresUrl: string,
  store: StoreClient,
  calls: number,
): AsyncGenerator<[label: string, Comparison]> {
  for (const name of ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"]) {
    delete process.env[name];
  }
  const forgetgate = new (await builtLangGraph()).ForgetgateSaver(store);
  const cleanups = new Cleanups(store);
  const postgres = PostgresSaver.fromConnString(postgresUrl);
  try {
    await postgres.setup();
    for (const shape of [WARM_UP, ...SHAPES]) {
      const work = { ours: turnTaker(forgetgate, shape.window), theirs: turnTaker(postgres, shape.window) };
      const comparison = await compare(turnsOf(shape, calls), work, { cleanups });
      if (shape !== WARM_UP) yield [shape.label, comparison];
    }
  } finally {
    await postgres.end();
  }
}
