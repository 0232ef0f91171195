import { createRequire } from "node:module";
import type { RunnableConfig } from "@langchain/core/runnables";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import { AsyncBatchedStore, type PutOperation } from "@langchain/langgraph-checkpoint";

// LangGraph passes a store no config. A node's config is in its async context, but the `store` that a node receives is an
// AsyncBatchedStore, which queues each put and sends it on from outside that context. So that class's `put` is wrapped, to
// note the config on the way in. Should that ever stop working, a put finds no person and is refused.

const PACKAGE = "@langchain/langgraph-checkpoint";

const watchedStores = new WeakSet<object>();
const wrappedClasses = new WeakSet<object>();
/** By the namespace array, which is the one object of our own that reaches the operation. */
const queuedConfigs = new WeakMap<object, RunnableConfig>();

const ambientConfig = (): RunnableConfig => AsyncLocalStorageProviderSingleton.getRunnableConfig() ?? {};

/** An application that uses `require` has a second copy of the class. */
function commonJsCopy(): typeof AsyncBatchedStore | undefined {
  try {
    const { cache, resolve } = createRequire(import.meta.url);
    return cache[resolve(PACKAGE)]?.exports.AsyncBatchedStore;
  } catch {
    // A bundle has nothing to resolve.
    return undefined;
  }
}

function wrapPut({ prototype }: typeof AsyncBatchedStore): void {
  const { put } = prototype;
  prototype.put = function (this: AsyncBatchedStore, namespace, ...rest) {
    if (!watchedStores.has(this.store) || !Array.isArray(namespace)) return put.call(this, namespace, ...rest);
    const own = [...namespace];
    queuedConfigs.set(own, ambientConfig());
    return put.call(this, own, ...rest);
  };
}

/** Makes `configOfPut` work for the puts that nodes queue for this store. No other store is affected. */
export function watchPuts(store: object): void {
  watchedStores.add(store);
  for (const batching of [AsyncBatchedStore, commonJsCopy()]) {
    if (!batching || wrappedClasses.has(batching)) continue;
    wrappedClasses.add(batching);
    wrapPut(batching);
  }
}

/** The config of the node that made the put. It is empty outside a run. */
export function configOfPut({ namespace }: PutOperation): RunnableConfig {
  return queuedConfigs.get(namespace) ?? ambientConfig();
}
