import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { RunnableConfig } from "@langchain/core/runnables";
import {
  BaseCheckpointSaver,
  type ChannelVersions,
  type Checkpoint,
  type CheckpointListOptions,
  type CheckpointMetadata,
  type CheckpointTuple,
  getCheckpointId,
  maxChannelVersion,
  type PendingWrite,
  type SerializerProtocol,
  TASKS,
} from "@langchain/langgraph-checkpoint";
import { ForgetgateError, hasCode, type StoreClient } from "../client-entry.ts";
import {
  type FoundCheckpoint,
  findCheckpoints,
  newestCheckpoint,
  peopleIn,
  readCheckpoints,
  type StoredCheckpoint,
} from "./find-checkpoints.ts";
import { CHECKPOINT, checkpointPrefix, escaped, graphPrefix, THREADS, threadPrefix, writesName } from "./ids.ts";
import { pendingWritesOf } from "./pending-writes.ts";
import { KEPT_PEOPLE, namedIn, type People, requirePeople, usersOfRun } from "./people.ts";
import { SharedSaves } from "./shared-saves.ts";
import { inRuns, listed } from "./stored.ts";
import { type CheckpointHeader, encodeRecord } from "./thread-records.ts";

export interface ForgetgateSaverOptions {
  /** Whom a run is about. It is also asked on reads. Default: `user_id` or `userId`, in `configurable` or `context`. */
  readonly about?: (config: RunnableConfig) => People;
  readonly serde?: SerializerProtocol;
}

const CHECKPOINTS_PER_READ = 25;
/** Half of what one delete can take, which leaves room for the other revisions of the last id. */
const REVISIONS_PER_DELETE = 5000;

const isGiven = (value: unknown): boolean => value !== undefined && value !== null;

function required<Value>(value: Value, name: string): Value {
  // Every plain object has the same text, so all of them would name one thread.
  if (isGiven(value) && value !== "" && String(value) !== String({})) return value;
  throw new ForgetgateError(
    "invalid",
    "invalid_input",
    `The call needs a ${name} as a string or a number. A run takes it in its configurable.`,
  );
}

/**
 * A run copies the state that it loads into new checkpoints, its subgraphs' too. If it named fewer people than that
 * state is about, those copies would survive their erasure. A config that names nobody can only read.
 */
function refuseUnnamedPeople(named: readonly string[] | undefined, stored: StoredCheckpoint): void {
  if (!named || peopleIn(stored).every((person) => named.includes(person))) return;
  throw new ForgetgateError(
    "conflict",
    "thread_shared",
    "The thread is about someone whom this config does not name.",
    {
      next: "Use another thread_id, or name everyone: user_id: [speaker, ...(await saver.peopleOf(threadId))].",
    },
  );
}

/**
 * A LangGraph checkpointer whose checkpoints and pending writes go when their person is erased. Each checkpoint holds
 * the whole state, so reading one costs the same in any length of thread, and older ones can expire.
 */
export class ForgetgateSaver extends BaseCheckpointSaver {
  readonly #store: StoreClient;
  readonly #saves: SharedSaves;
  readonly #about: (config: RunnableConfig) => People;

  constructor(store: StoreClient, { about = usersOfRun, serde }: ForgetgateSaverOptions = {}) {
    super(serde);
    this.#store = store;
    this.#saves = new SharedSaves(store);
    this.#about = about;
  }

  async getTuple(config: RunnableConfig): Promise<CheckpointTuple | undefined> {
    const { thread_id: thread, checkpoint_ns: namespace } = config.configurable ?? {};
    if (!isGiven(thread)) return undefined;
    const id = getCheckpointId(config);
    const prefix = id ? checkpointPrefix(thread, namespace ?? "", id) : graphPrefix(thread, namespace ?? "");
    const stored = await newestCheckpoint(this.#store, prefix);
    if (!stored) return undefined;
    const named = this.#namedIn(config);
    refuseUnnamedPeople(named, stored);
    return this.#tupleOf(stored, named);
  }

  async *list(config: RunnableConfig, options: CheckpointListOptions = {}): AsyncGenerator<CheckpointTuple> {
    const { before, filter = {} } = options;
    const { checkpoint_ns: namespace } = config.configurable ?? {};
    let left = options.limit ?? Infinity;
    if (left <= 0) return;
    const named = this.#namedIn(config);
    const candidates = this.#candidates(config, before);
    for await (const run of inRuns(candidates, Math.min(left, CHECKPOINTS_PER_READ))) {
      for (const stored of await readCheckpoints(this.#store, run)) {
        if (isGiven(namespace) && stored.checkpoint.header.namespace !== namespace) continue;
        const tuple = await this.#tupleOf(stored, named);
        const metadata: Record<string, unknown> = tuple.metadata ?? {};
        if (!Object.entries(filter).every(([key, value]) => isDeepStrictEqual(metadata[key], value))) continue;
        yield tuple;
        if (--left <= 0) return;
      }
    }
  }

  async put(
    config: RunnableConfig,
    checkpoint: Checkpoint,
    metadata: CheckpointMetadata,
    newVersions: ChannelVersions,
  ): Promise<RunnableConfig> {
    const thread = required(config.configurable?.thread_id, "thread_id");
    const namespace = config.configurable?.checkpoint_ns ?? "";
    const about = requirePeople(this.#namedIn(config), "checkpoint");
    const parent = getCheckpointId(config) || undefined;
    const { channel_values: state, ...rest } = checkpoint;
    // A channel without a new version is carried over from an earlier checkpoint, so there has to be one.
    const carriesOver = parent !== undefined || metadata.source === "fork";
    const channels = Object.keys(state).filter((name) => carriesOver || Object.hasOwn(newVersions, name));
    const parts = [rest, metadata, ...channels.map((name) => state[name])];
    const values = await Promise.all(parts.map((part) => this.serde.dumpsTyped(part)));
    const header = { about, thread, namespace, parent, channels };
    const id = checkpointPrefix(thread, namespace, checkpoint.id) + CHECKPOINT;
    await this.#saves.save(thread, id, ...encodeRecord({ header, values }));
    return this.#configOf(header, checkpoint.id, about);
  }

  async putWrites(config: RunnableConfig, writes: PendingWrite[], task: string, path = ""): Promise<void> {
    const thread = required(config.configurable?.thread_id, "thread_id");
    const checkpoint = required(getCheckpointId(config), "checkpoint_id");
    const about = requirePeople(this.#namedIn(config), "pending write");
    if (writes.length === 0) return;
    const values = await Promise.all(writes.map(([, value]) => this.serde.dumpsTyped(value)));
    const header = { about, task, path, nonce: randomUUID(), channels: writes.map(([channel]) => channel) };
    const id = checkpointPrefix(thread, config.configurable?.checkpoint_ns ?? "", checkpoint) + writesName(task);
    await this.#saves.save(thread, id, ...encodeRecord({ header, values }));
  }

  /** Deletes every checkpoint and pending write of the thread and its subgraphs. Memories stay. */
  async deleteThread(threadId: string): Promise<void> {
    const prefix = threadPrefix(required(threadId, "thread_id"));
    try {
      await this.#store.delete({ prefix });
    } catch (error) {
      if (!hasCode(error, "limit")) throw error;
      // Oldest first, so that a failure halfway does not take the thread back in time.
      for await (const run of inRuns(listed(this.#store, { prefix }), REVISIONS_PER_DELETE)) {
        await this.#store.delete({ ids: run.map(({ id }) => id) });
      }
      await this.#store.delete({ prefix });
    }
  }

  /** Everyone whom the thread's present state is about. Its next run has to name them all. */
  async peopleOf(threadId: string): Promise<string[]> {
    const stored = await newestCheckpoint(this.#store, graphPrefix(required(threadId, "thread_id"), ""));
    return stored ? peopleIn(stored) : [];
  }

  #namedIn(config: RunnableConfig): string[] | undefined {
    return namedIn(config, this.#about(config));
  }

  /** LangGraph and its users go on from the configs that a saver returns, so these must still name the people. */
  #configOf({ thread, namespace }: CheckpointHeader, id: string, named: string[] | undefined): RunnableConfig {
    const configurable = { thread_id: thread, checkpoint_ns: namespace, checkpoint_id: id };
    try {
      if (!named || isDeepStrictEqual(this.#namedIn({ configurable }), named)) return { configurable };
    } catch {
      // The option `about` needs fields that this config lacks.
    }
    return { configurable: { ...configurable, [KEPT_PEOPLE]: named } };
  }

  async *#candidates(config: RunnableConfig, before: RunnableConfig | undefined): AsyncGenerator<FoundCheckpoint> {
    const { thread_id: thread, checkpoint_ns: namespace } = config.configurable ?? {};
    const [only, bound] = [config, before ?? {}].map((each) => escaped(getCheckpointId(each)));
    let prefix = THREADS;
    if (isGiven(thread)) prefix = isGiven(namespace) ? graphPrefix(thread, namespace) : threadPrefix(thread);
    for await (const found of findCheckpoints(this.#store, prefix)) {
      if ((!only || found.id === only) && (!bound || found.id < bound)) yield found;
    }
  }

  async #tupleOf(
    { checkpoint: { header, values }, writes }: StoredCheckpoint,
    named: string[] | undefined,
  ): Promise<CheckpointTuple> {
    const [rest, metadata, ...state] = await Promise.all(values.map((value) => this.serde.loadsTyped(...value)));
    const checkpoint: Checkpoint = {
      ...rest,
      channel_values: Object.fromEntries(header.channels.map((name, index) => [name, state[index]])),
    };
    const { thread, namespace, parent } = header;
    if (parent && checkpoint.v < 4)
      await this.#addPendingSends(checkpoint, checkpointPrefix(thread, namespace, parent));
    return {
      config: this.#configOf(header, checkpoint.id, named),
      checkpoint,
      metadata,
      ...(parent && { parentConfig: this.#configOf(header, parent, named) }),
      pendingWrites: await pendingWritesOf(this.serde, writes),
    };
  }

  /** Before LangGraph's format 4, a checkpoint's sends were among its parent's writes. */
  async #addPendingSends(checkpoint: Checkpoint, parentPrefix: string): Promise<void> {
    const parent = await newestCheckpoint(this.#store, parentPrefix);
    const writes = await pendingWritesOf(this.serde, parent?.writes ?? []);
    const versions = Object.values(checkpoint.channel_versions);
    checkpoint.channel_values[TASKS] = writes.filter(([, channel]) => channel === TASKS).map(([, , value]) => value);
    checkpoint.channel_versions[TASKS] =
      versions.length > 0 ? maxChannelVersion(...versions) : this.getNextVersion(undefined);
  }
}
