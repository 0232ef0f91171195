import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createClient } from "../../../lib/client/client.ts";
import { callInProcess } from "../../../lib/client/transports/process-transport.ts";
import { resumeOpenRequests } from "../../../lib/forget/control/resume.ts";
import type { Request } from "../../../lib/forget/requests/request.ts";
import { FOLDER_OWNER } from "../../../lib/kernel/access/roles.ts";
import { ForgetgateError } from "../../../lib/kernel/errors/errors.ts";
import type { Context, Tuning } from "../../../lib/kernel/ports/context.ts";
import type { TableItem } from "../../../lib/kernel/ports/table.ts";
import type { JournalEntry } from "../../../lib/storage/journal/entry.ts";
import { HandleSet, type Handles } from "../../../lib/storage/journal/handles.ts";
import { MemoryObjectStore } from "../../support/memory-object-store.ts";
import { MemoryTable, type TableSnapshot } from "../../support/memory-table.ts";
import { Violation } from "../violation.ts";
import type { Conditions, Fault } from "./conditions.ts";
import { Executions } from "./executions.ts";
import { Layout } from "./layout.ts";
import { InjectedFault, Process } from "./process.ts";
import type { Receiver } from "./receiver.ts";
import { Scheduler } from "./scheduler.ts";

export const STORE = "s";

const LAMBDAS = 3;

/** An error that a fault explains, or that the product names. Anything else is a defect. */
function isExplained(error): boolean {
  if (error instanceof AggregateError) return error.errors.every(isExplained);
  return error instanceof InjectedFault || error instanceof ForgetgateError || error?.name === "AttemptDead";
}

/** A stream would hang if its process died, where a real caller sees the connection break. */
async function readToEnd(answer) {
  return answer[Symbol.asyncIterator] ? Readable.from([await buffer(answer)]) : answer;
}

/** What differs between the kinds of schedule. */
export interface Settings {
  readonly tuning: Partial<Tuning>;
  /** How far ahead a new process's clock runs, in milliseconds. */
  skew(world: World): number;
}

/** Told of each change at the moment that it is stored. What it throws ends the schedule. */
export interface Observer {
  onEntry(entry: JournalEntry): void;
  onStatus(request: Request, before: Request | undefined): void;
}

/** The shared storage, and the processes over it. */
export class World {
  readonly scheduler: Scheduler;
  readonly isLocal: boolean;
  readonly isLarge: boolean;
  readonly settings: Settings;
  readonly layout = new Layout(this);
  readonly executions = new Executions(this);
  /** Each of its calls goes to one of the processes. */
  readonly client = createClient({
    call: (name, input, options) => this.#callApi(name, input, options),
    close: async () => {},
  });
  readonly storage = {
    content: new MemoryObjectStore(),
    backups: new MemoryObjectStore(),
    witness: new MemoryObjectStore(),
    journal: new MemoryTable(),
    work: new MemoryTable(),
  };
  /** Each request's row, as last written. */
  readonly requests = new Map<string, Request>();
  /** By URL. */
  readonly receivers = new Map<string, Receiver>();
  /** Dead objects that someone has copied back. A request that completes before the daily pass may not meet them. */
  readonly putBack = new Set<string>();
  readonly counts: Record<string, number> = {};
  readonly trace: ((line: string) => void) | undefined;
  /** The last entry that the witness took. */
  head: JournalEntry;
  handles: Handles;
  hasFaults = false;
  /** Counts the faults, and the steps that were delivered twice. */
  disturbances = 0;
  violation: Error | undefined;
  observer: Observer;
  readonly #conditions: Conditions;
  readonly #processes: Process[];
  readonly #journals: TableSnapshot[] = [[]];
  readonly #seen = { calls: -1, writes: -1, saves: -1 };
  #kept = "";
  #started = 0;
  #serial = 0;

  constructor(conditions: Conditions, settings: Settings, print?: (line: string) => void) {
    this.#conditions = conditions;
    this.settings = settings;
    this.scheduler = new Scheduler(conditions.chance);
    this.isLocal = conditions.style === "local";
    this.isLarge = conditions.size === "large";
    const start = this.scheduler.now;
    this.trace = print && ((line) => print(`${String(Math.floor(this.scheduler.now - start)).padStart(7)} ${line}`));
    this.#processes = Array.from({ length: this.isLocal ? 1 : LAMBDAS }, () => this.#newProcess());
  }

  count(what: string): void {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  /** A text that nothing else in this schedule holds. */
  canary(kind: string): string {
    return `${kind}-${this.#serial++};`;
  }

  /** Logs and execution history, which nobody can erase. */
  keep(line: string): void {
    this.#kept += `${line}\n`;
    this.trace?.(line);
  }

  /** Ends the schedule. It goes round the product, which would catch it and try again. */
  readonly fail = (error: Error): void => {
    this.violation ??= error;
  };

  async call<T>(work: (ctx: Context) => Promise<T>): Promise<T> {
    try {
      return await this.scheduler.pick(this.#processes).run(work);
    } catch (error) {
      this.trace?.(`error ${error}`);
      if (!isExplained(error)) this.fail(error);
      throw error;
    }
  }

  /** A local restart loses every execution, and resumes the open requests as lib/adapters/local/runtime.ts does. */
  replace(dead: Process): void {
    this.#processes[this.#processes.indexOf(dead)] = this.#newProcess();
    if (!this.isLocal) return;
    this.executions.stopAll();
    this.call((ctx) => resumeOpenRequests(ctx)).catch(() => {});
  }

  /** Every process gives way to a new one, with its own clock and an empty cache. */
  restart(): void {
    for (const process of [...this.#processes]) {
      process.alive = false;
      this.replace(process);
    }
  }

  nextFault(call: string, writes: boolean): Fault["kind"] | undefined {
    if (!this.hasFaults) return undefined;
    const isAmong = { calls: true, writes, saves: writes && /\/(tail|uploads)\//.test(call) };
    for (const among in isAmong) if (isAmong[among]) this.#seen[among]++;
    const kind = this.#conditions.faults.find(
      ({ among, number }) => isAmong[among] && this.#seen[among] === number,
    )?.kind;
    if (kind) this.#disturb(`fault: ${kind}`);
    return kind;
  }

  deliversTwice(): boolean {
    const isTwice = this.hasFaults && this.scheduler.below(100) < this.#conditions.twicePercent;
    if (isTwice) this.#disturb("steps delivered twice");
    return isTwice;
  }

  rollBackJournal(): void {
    this.storage.journal.restore(this.scheduler.pick(this.#journals));
  }

  loseTables(): void {
    this.storage.journal.restore([]);
    this.storage.work.restore([]);
  }

  /** An entry counts from the moment that the witness holds it. */
  onWitnessed(key: string, body: Uint8Array): void {
    if (!key.startsWith(`journal/${STORE}/`)) return;
    const entry: JournalEntry = JSON.parse(body.toString());
    this.head = entry;
    this.count(`entry: ${entry.kind}`);
    this.trace?.(`=== entry ${entry.seq} ${entry.kind} ${entry.attempt?.image ?? entry.image.name}`);
    this.#watch(() => this.layout.onEntry(entry));
    this.#watch(() => this.observer.onEntry(entry));
  }

  onRow(table: string, { partition, value }: TableItem): void {
    if (table === "journal" && this.#conditions.faults.length > 0) this.#journals.push(this.storage.journal.snapshot());
    if (partition !== `requests#${STORE}`) return;
    const request: Request = JSON.parse(value);
    const before = this.requests.get(request.id);
    this.requests.set(request.id, request);
    if (before?.status === request.status) return;
    this.count(`${request.kind}: ${request.status}`);
    this.#watch(() => this.observer.onStatus(request, before));
  }

  /** Whether the journal's head has a handle among its tombstones. */
  tombstones(): (handle: string) => boolean {
    const chunks = this.head.tombstones.map(({ digest }) => new HandleSet(this.pinned(digest)));
    return (handle) => chunks.some((chunk) => chunk.has(handle));
  }

  pinnedJson(digest: string) {
    return JSON.parse(this.pinned(digest).toString());
  }

  pinned(digest: string): Buffer {
    return this.storage.witness.objects.get(`pins/${STORE}/${digest}`);
  }

  checkGone(canaries: readonly string[]): void {
    const { content, backups, witness, journal, work } = this.storage;
    const search = (place: string, text: string | Buffer): void => {
      const found = canaries.find((canary) => place.includes(canary) || text.includes(canary));
      if (found) throw new Violation("Gone", `${place} still holds ${found}`);
    };
    for (const bucket of [content, backups, witness]) {
      for (const [key, body] of bucket.objects) if (!this.putBack.has(key)) search(key, body);
    }
    for (const { key, value } of [...journal.snapshot(), ...work.snapshot()]) search(key, value);
    search("a log or an execution's history", this.#kept);
  }

  /** A wait for a request is one sleep here, where the product would poll hundreds of times. */
  async #callApi(name, input, options) {
    const isWaiting = name === "getRequest" && input.wait > 0;
    if (isWaiting) await this.scheduler.sleep(this.isLocal ? 500 : 15_000);
    const given = isWaiting ? { ...input, wait: 0 } : input;
    return this.call((ctx) => callInProcess(ctx, () => FOLDER_OWNER)(name, given, options).then(readToEnd));
  }

  #disturb(what: string): void {
    this.disturbances++;
    this.count(what);
  }

  #watch(observe: () => void): void {
    try {
      observe();
    } catch (error) {
      this.fail(error);
    }
  }

  #newProcess(): Process {
    return new Process(this, `p${this.#started++}`, this.settings.skew(this));
  }
}
