import {
  type CheckpointPendingWrite,
  compareWritesSortKeys,
  type SerializerProtocol,
  WRITES_IDX_MAP,
  type WritesSortKey,
  writesSortKey,
} from "@langchain/langgraph-checkpoint";
import type { Serialized, ThreadRecord, WritesHeader } from "./thread-records.ts";

interface Write {
  readonly order: WritesSortKey;
  readonly task: string;
  readonly channel: string;
  readonly value: Serialized;
}

/**
 * Merges the calls of `putWrites`, by LangGraph's rule: a task's first ordinary write at each position stands, and its
 * error, interrupt or resume value is the last one given.
 */
export function pendingWritesOf(
  serde: SerializerProtocol,
  calls: readonly ThreadRecord<WritesHeader>[],
): Promise<CheckpointPendingWrite[]> {
  const writes = new Map<string, Write>();
  for (const { header, values } of calls) {
    const { task, path, channels } = header;
    for (const [position, channel] of channels.entries()) {
      const index = Object.hasOwn(WRITES_IDX_MAP, channel) ? (WRITES_IDX_MAP[channel] as number) : position;
      const key = `${index}/${task}`;
      if (index >= 0 && writes.has(key)) continue;
      writes.set(key, {
        order: writesSortKey(path, task, index),
        task,
        channel,
        value: values[position] as Serialized,
      });
    }
  }
  const ordered = [...writes.values()].sort((a, b) => compareWritesSortKeys(a.order, b.order));
  return Promise.all(
    ordered.map(async ({ task, channel, value }) => [task, channel, await serde.loadsTyped(...value)]),
  );
}
