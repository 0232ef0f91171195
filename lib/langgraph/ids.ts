import { createHash } from "node:crypto";

// Artifact ids are paths, so that a thread or a namespace is a prefix. docs/formats.md lists them.

export const THREADS = "langgraph/threads/";
export const MEMORIES = "langgraph/memories/";

/** The separator, the escape itself, and whatever an id cannot hold. */
const UNSAFE = /[/% \p{Cc}\p{Cs}\u2028\u2029]/gu;
const LONGEST_SEGMENT_BYTES = 256;

export function escaped(text: string): string {
  return text.replace(UNSAFE, (unit) => `%${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function unescaped(segment: string): string {
  return segment.replace(/%([\da-f]{4})/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** For a name that is never read back from the id. A long one is hashed, since an id has at most 1,024 bytes. */
function segment(name: unknown): string {
  const text = escaped(String(name));
  if (Buffer.byteLength(text) <= LONGEST_SEGMENT_BYTES) return text;
  return `%-${createHash("sha256").update(text).digest("hex")}`;
}

export const threadPrefix = (thread: unknown): string => `${THREADS}${segment(thread)}/`;

export const graphPrefix = (thread: unknown, namespace: string): string =>
  `${threadPrefix(thread)}${segment(namespace)}/`;

export const checkpointPrefix = (thread: unknown, namespace: string, checkpoint: string): string =>
  `${graphPrefix(thread, namespace)}${escaped(checkpoint)}/`;

/** It sorts before `writes/`, so a listing in reverse gives a checkpoint's writes and then the checkpoint. */
export const CHECKPOINT = "checkpoint";

export const writesName = (task: string): string => `writes/${segment(task)}`;

/** An id under `THREADS`, as its checkpoint's prefix, that checkpoint's escaped id, and the name below it. */
export function splitThreadId(id: string): { prefix: string; checkpoint: string; name: string } {
  const [thread, namespace, checkpoint = "", ...name] = id.slice(THREADS.length).split("/");
  return { prefix: `${THREADS}${thread}/${namespace}/${checkpoint}/`, checkpoint, name: name.join("/") };
}

export const namespacePrefix = (labels: readonly string[]): string =>
  MEMORIES + labels.map((label) => `${escaped(label)}/`).join("");

/** No label is empty, so two slashes end the namespace. */
export const memoryId = (labels: readonly string[], key: string): string =>
  `${namespacePrefix(labels)}/${segment(key)}`;

export const namespaceOf = (id: string): string[] =>
  id.slice(MEMORIES.length, id.indexOf("//")).split("/").map(unescaped);
