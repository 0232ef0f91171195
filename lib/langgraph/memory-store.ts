import type { RunnableConfig } from "@langchain/core/runnables";
import {
  BaseStore,
  type GetOperation,
  type Item,
  type Operation,
  type OperationResults,
  type PutOperation,
  type SearchItem,
  type SearchOperation,
  validateNamespace,
} from "@langchain/langgraph-checkpoint";
import pMap from "p-map";
import { type Artifact, hasCode, type StoreClient } from "../client-entry.ts";
import { memoryId, namespaceOf, namespacePrefix } from "./ids.ts";
import { fixedLabels, pageOfNamespaces, passesFilter } from "./memory-queries.ts";
import { identifiersOf, type People, peopleOfRun, requirePeople } from "./people.ts";
import { configOfPut, watchPuts } from "./run-config.ts";
import { checkFormat, FORMAT, inRuns, listed, readSurvivors } from "./stored.ts";

export interface ForgetgateStoreOptions {
  /**
   * Whom a memory is about. `config` is the run's, and is empty outside a run. Default: `user_id` or `userId`, in
   * `configurable` or `context`.
   */
  readonly about?: (config: RunnableConfig, memory: { readonly namespace: string[]; readonly key: string }) => People;
}

interface Memory extends Pick<Item, "namespace" | "key" | "value"> {
  readonly format: typeof FORMAT;
  readonly about: readonly string[];
  /** Microseconds since the epoch. */
  readonly created: number;
  readonly updated: number;
}

const CONCURRENCY = 8;
const MEMORIES_PER_READ = 1000;

let lastMoment = 0;

/** Always later than the last, so that memories of one millisecond keep their order. */
function nextMoment(): number {
  lastMoment = Math.max(1000 * Date.now(), lastMoment + 1);
  return lastMoment;
}

const memoryIn = (artifact: Artifact): Memory => checkFormat(artifact.json<Memory>());

function itemOf({ namespace, key, value, created, updated }: Memory): Item {
  return { namespace, key, value, createdAt: new Date(created / 1000), updatedAt: new Date(updated / 1000) };
}

const isPut = (operation: Operation): operation is PutOperation => "value" in operation;

/** A LangGraph store whose memories go when their person is erased. It has no vector search: `query` is ignored. */
export class ForgetgateStore extends BaseStore {
  readonly #store: StoreClient;
  readonly #about: NonNullable<ForgetgateStoreOptions["about"]>;

  constructor(store: StoreClient, { about = peopleOfRun }: ForgetgateStoreOptions = {}) {
    super();
    this.#store = store;
    this.#about = about;
    watchPuts(this);
  }

  /** Reads see the store as it was before the batch. Of several puts to one key, the last counts. */
  async batch<Operations extends Operation[]>(operations: Operations): Promise<OperationResults<Operations>> {
    const puts = new Map<string, PutOperation>();
    for (const operation of operations) {
      if ("namespace" in operation) validateNamespace(operation.namespace, { allowReservedRoot: true });
      if (isPut(operation)) puts.set(memoryId(operation.namespace, operation.key), operation);
    }
    const changes = Array.from(puts, ([id, put]): (() => Promise<unknown>) => {
      const { namespace, key, value } = put;
      if (value === null) return () => this.#store.delete(id);
      const config = configOfPut(put);
      const about = requirePeople(identifiersOf(this.#about(config, { namespace, key })), "memory");
      const now = nextMoment();
      return () => this.#save(id, { format: FORMAT, about, namespace, key, value, created: now, updated: now });
    });
    const results = await pMap(operations, (operation) => this.#answer(operation), { concurrency: CONCURRENCY });
    await pMap(changes, (change) => change(), { concurrency: CONCURRENCY });
    return results as OperationResults<Operations>;
  }

  async #answer(operation: Operation): Promise<unknown> {
    if (isPut(operation)) return null;
    if ("namespacePrefix" in operation) return this.#search(operation);
    if ("key" in operation) return this.#get(operation);
    return pageOfNamespaces(this.#namespacesUnder(fixedLabels(operation)), operation);
  }

  async #get({ namespace, key }: GetOperation): Promise<Item | null> {
    const artifact = await this.#store.get(memoryId(namespace, key));
    return artifact ? itemOf(memoryIn(artifact)) : null;
  }

  /** A new value is often made from the old one, so it stays about the old one's people too. */
  async #save(id: string, memory: Memory): Promise<void> {
    for (;;) {
      const current = await this.#store.get(id);
      const earlier = current ? memoryIn(current) : memory;
      const about = [...new Set([...earlier.about, ...memory.about])];
      const updated = Math.max(earlier.updated, memory.updated);
      try {
        const content = { ...memory, about, created: earlier.created, updated };
        await this.#store.save(id, content, { about, ifLatest: current ?? null });
        return;
      } catch (error) {
        if (!hasCode(error, "not_latest")) throw error;
      }
    }
  }

  /** Namespaces come in the order of their oldest memories, and each one's memories oldest first. */
  async #search({ namespacePrefix: labels, filter, offset = 0, limit = 10 }: SearchOperation): Promise<SearchItem[]> {
    validateNamespace(labels, { allowEmpty: true, allowReservedRoot: true });
    const found: Memory[] = [];
    const firstCreated = new Map<string, number>();
    const ageOf = ({ namespace }: Memory): number => firstCreated.get(namespace.join(":")) ?? Infinity;
    const revisions = listed(this.#store, { prefix: namespacePrefix(labels), latest: true });
    for await (const run of inRuns(revisions, MEMORIES_PER_READ)) {
      for (const memory of (await readSurvivors(this.#store, run)).map(memoryIn)) {
        firstCreated.set(memory.namespace.join(":"), Math.min(ageOf(memory), memory.created));
        if (passesFilter(memory.value, filter)) found.push(memory);
      }
    }
    found.sort((a, b) => ageOf(a) - ageOf(b) || a.created - b.created);
    return found.slice(offset, offset + limit).map((memory) => ({ ...itemOf(memory), score: undefined }));
  }

  async *#namespacesUnder(labels: readonly string[]): AsyncGenerator<string[]> {
    for await (const { id } of listed(this.#store, { prefix: namespacePrefix(labels), latest: true })) {
      yield namespaceOf(id);
    }
  }
}
