import { setTimeout } from "node:timers/promises";
import { groupBy, sum } from "../lib/kernel/common/collections.ts";
import type { Context } from "../lib/kernel/ports/context.ts";
import type { EraseOptions, FolderOptions, Visit } from "../lib/kernel/ports/object-store.ts";

export const LATENCY_MILLISECONDS = 30;
const PAGE = 1000;
/** From this many keys in one folder, the S3 adapter lists the folder in place of each key. */
const MANY_KEYS = 64;

/** Assumed between a function and S3. */
export const BYTES_PER_SECOND = 75e6;

/** Requests by the class that AWS prices them in. */
export interface Meter {
  s3Writes: number;
  s3Reads: number;
  tableWrites: number;
  tableReads: number;
}

export const newMeter = (): Meter => ({ s3Writes: 0, s3Reads: 0, tableWrites: 0, tableReads: 0 });

export const requestsIn = (meter: Meter): number =>
  meter.s3Writes + meter.s3Reads + meter.tableWrites + meter.tableReads;

const pages = (items: number): number => Math.max(Math.ceil(items / PAGE), 1);

/** The keys are deleted a thousand at a time, and then looked for. */
function requestsToErase(keys: readonly string[], { isProvisional }: EraseOptions = {}): number {
  if (isProvisional) return Math.ceil(keys.length / PAGE);
  const folders = groupBy(keys, (key) => key.slice(0, key.lastIndexOf("/")));
  return (
    Math.ceil(keys.length / PAGE) +
    sum(folders.values(), ({ length }) => (length >= MANY_KEYS ? pages(length) : length))
  );
}

/** How many requests S3 needs for a call that gave this result. */
function requestsFor(method: string, args: readonly unknown[], result: unknown): number {
  if (method === "erase") return requestsToErase(args[0] as string[], args[1] as EraseOptions);
  if (method === "list") return pages((result as unknown[]).length);
  if (method === "folders")
    return pages((result as unknown[]).length) + ((args[1] as FolderOptions)?.skipsUploads ? 0 : 1);
  // Versions and uploads are listed, and after a deletion, in batches, they are listed again.
  if (method === "purge") return result === 0 ? 2 : 2 * pages(result as number) + 3;
  return 1;
}

/** The time that each request takes. It may be changed between calls. */
export interface Latency {
  milliseconds: number;
}

/** A function's one connection to S3, which its requests share. */
class Link {
  readonly latency: Latency;
  #freeAt = 0;

  constructor(latency: Latency) {
    this.latency = latency;
  }

  /** The milliseconds until these bytes have crossed it. */
  carry(bytes: number): number {
    const now = performance.now();
    this.#freeAt = Math.max(this.#freeAt, now) + (1000 * bytes) / BYTES_PER_SECOND;
    return bytes > 0 ? this.#freeAt - now : 0;
  }
}

function metered<Port extends object>(
  port: Port,
  meter: Meter,
  link: Link,
  reads: keyof Meter,
  writes: keyof Meter,
): Port {
  return new Proxy(port, {
    get(target, method: string) {
      const member = Reflect.get(target, method);
      if (typeof member !== "function") return member;
      return async (...args: unknown[]) => {
        if (method === "copy") args[0] = unmetered.get(args[0] as object);
        let bytes = args[1] instanceof Uint8Array ? args[1].length : 0;
        if (method === "scan") {
          const visit = args[1] as Visit;
          args[1] = (chunk: Buffer, offset: number): void => {
            bytes += chunk.length;
            visit(chunk, offset);
          };
        }
        const result = await member.apply(target, args);
        if (result instanceof Uint8Array) bytes += result.length;
        const requests = requestsFor(method, args, result);
        meter[["get", "scan", "getStream", "query"].includes(method) ? reads : writes] += requests;
        // An erasure looks for its keys side by side.
        const rounds = method === "erase" ? 1 + Math.ceil((requests - 1) / 16) : requests;
        await setTimeout(Math.min(rounds, requests) * link.latency.milliseconds + link.carry(bytes));
        return result;
      };
    },
  });
}

const unmetered = new WeakMap<object, object>();

/** The same installation as a cold process sees it, with every request counted and as slow as on AWS. */
export function meteredContext(
  ctx: Context,
  meter: Meter,
  latency: Latency = { milliseconds: LATENCY_MILLISECONDS },
): Context {
  const link = new Link(latency);
  const bucket = (name: "content" | "backups" | "witness"): Context["content"] => {
    const proxy = metered(ctx[name], meter, link, "s3Reads", "s3Writes");
    unmetered.set(proxy, ctx[name]);
    return proxy;
  };
  return {
    ...ctx,
    content: bucket("content"),
    backups: bucket("backups"),
    witness: bucket("witness"),
    journal: metered(ctx.journal, meter, link, "tableReads", "tableWrites"),
    work: metered(ctx.work, meter, link, "tableReads", "tableWrites"),
  };
}
