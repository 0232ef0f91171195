import fc from "fast-check";
import { createDocument } from "../../../lib/features/evidence/events.ts";
import { finishDocument } from "../../../lib/features/evidence/finish.ts";
import { recordMessage } from "../../../lib/features/evidence/messages.ts";
import { placeHold, releaseHold } from "../../../lib/features/holds/holds.ts";
import { addAliases, readmit } from "../../../lib/features/people/admit.ts";
import { attribute } from "../../../lib/features/people/attribute.ts";
import { mergePeople, unalias } from "../../../lib/features/people/change-people.ts";
import { requestCleanup } from "../../../lib/forget/control/cleanups.ts";
import type { Roots } from "../../../lib/forget/requests/roots.ts";
import { submitRequest } from "../../../lib/forget/requests/submit.ts";
import { sha256 } from "../../../lib/kernel/common/digest.ts";
import { ForgetgateError } from "../../../lib/kernel/errors/errors.ts";
import type { Context } from "../../../lib/kernel/ports/context.ts";
import { accept } from "../../../lib/store/decisions/decide.ts";
import { select } from "../../../lib/store/decisions/selections.ts";
import { history } from "../../../lib/store/decisions/streams.ts";
import { listRevisions } from "../../../lib/store/reads/list.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { installation, TINY } from "../../support/installation.ts";

export const STORE = "s";
const PEOPLE = ["ann", "bob", "cy", "di", "ed"];
const ALIASES = ["alias-1", "alias-2", "alias-3"];
const STREAMS = ["stream-1", "stream-2"];
const COMMON_PAYLOADS = ["common", "common".padEnd(600), "also common".padEnd(600)];
/** Longer than one step of the index of save times. */
const PAUSE = 9000;

/** A store with several runs, on a clock and a random source that only its seed decides. */
export class RandomStore {
  readonly ctx: Context;
  readonly saves = [];
  /** Every revision as of the last listing, the product's own included, with those saved since. */
  revisions = [];
  readonly documents: string[] = [];
  readonly holds: string[] = [];
  /** Whom an erasure has named. */
  readonly erased: string[] = [];
  readonly #system: Awaited<ReturnType<typeof installation>>;
  readonly #seed: number;
  #draws = 0;
  #serial = 0;
  #now = Date.UTC(2030, 0, 1);

  private constructor(system, seed: number) {
    this.#system = system;
    this.#seed = seed;
    const sleep = (milliseconds: number) => {
      this.#now += Math.min(milliseconds, 10);
      return new Promise(setImmediate);
    };
    this.ctx = Object.assign(system.ctx, {
      keys: { ...system.ctx.keys, handleKey: async () => Buffer.from(sha256(`${seed}`), "hex") },
      clock: { now: () => this.#now, sleep },
      random: (length: number) => Buffer.alloc(length, sha256(`${seed}/${this.#serial++}`), "hex"),
    });
  }

  static async open(seed: number): Promise<RandomStore> {
    const store = new RandomStore(
      await installation({ tuning: { ...TINY, smallPackBytes: 700, wholeReadBytes: 0 } }),
      seed,
    );
    await store.perform(["save"]);
    return store;
  }

  below(bound: number): number {
    return Number.parseInt(sha256(`${this.#seed}#${this.#draws++}`).slice(0, 8), 16) % bound;
  }

  oneIn = (count: number): boolean => this.below(count) === 0;
  pick = <T>(items: readonly T[]): T => items[this.below(items.length || 1)];
  some = <T>(items: readonly T[], ...counts: number[]): T[] =>
    items.length === 0 ? [] : [...new Set(Array.from({ length: this.pick(counts) }, () => this.pick(items)))];
  someone = (): string => this.pick(this.oneIn(4) ? ALIASES : PEOPLE);
  fresh = (kind: string): string => `${kind}-${this.#draws++}`;

  /** What data can derive from: other data, or a document's personal part. */
  sources(...counts: number[]) {
    const usable = this.revisions.filter(({ id }) => !id.startsWith("forgetgate/") || /personal.*0001$/.test(id));
    return this.some(usable, ...counts).map(({ id, revision }) => ({ id, revision }));
  }

  async save(input): Promise<void> {
    const [saved] = await saveMany(this.ctx, STORE, [input]);
    this.saves.push(input);
    this.revisions.push({ ...saved, savedAt: this.#now });
  }

  /** Chance asks for much that the product refuses, such as a save about someone erased. */
  async perform(names: readonly Operation[]): Promise<void> {
    for (const name of names) {
      this.#now += this.pick([1, 1, PAUSE]);
      await OPERATIONS[name][0](this).catch((error) => {
        if (!(error instanceof ForgetgateError) || error.category === "failed") throw error;
      });
      await (this.ctx.workflow as unknown as { idle(): Promise<void> }).idle();
    }
    await this.list();
  }

  async list(): Promise<void> {
    this.revisions = (await listRevisions(this.ctx, STORE)).items;
  }

  /** Packs the tail into a run. A cleanup may merge earlier runs into it, and a Forget leaves them apart. */
  async pack(how: "cleanup" | "forget"): Promise<void> {
    if (how === "cleanup") return void (await this.#system.rested(await requestCleanup(this.ctx, STORE, "operator")));
    const id = this.fresh("scrap");
    await saveMany(this.ctx, STORE, [{ id, payload: id }]);
    await this.forget({ ids: [id] });
  }

  forget(roots: Roots) {
    if (roots.subject) this.erased.push(roots.subject as string);
    return this.#system.forget(STORE, roots, "cascade");
  }

  /** Does these and backs up. The store then loses the writes without a trace, so that only the backup has them. */
  async loseAfter(names: readonly Operation[]): Promise<void> {
    const { content, work } = this.#system;
    const [objects, rows] = [content.snapshot(), work.snapshot()];
    await this.perform([...names, "backUp"]);
    content.restore(objects);
    work.restore(rows);
  }

  /** One to three kinds of root. Ids and revisions may be the product's own, which a caller can name too. */
  someRoots(): Roots {
    const { pick, revisions } = this;
    const named = () => this.some(revisions, 1, 1, 2, 3);
    const times = [pick(revisions), pick(revisions)].map((each) => each?.savedAt ?? 0).sort((a, b) => a - b);
    const kinds: (() => Roots)[] = [
      () => ({ subjects: this.some([...PEOPLE, ...ALIASES, "stranger"], 1, 1, 2, 3) }),
      () => ({ subject: this.pick([this.someone(), ...this.erased]) }),
      () => ({ ids: named().map(({ id }) => id) }),
      () => ({ revisions: named().map(({ id, revision }) => ({ id, revision })) }),
      () => ({ revisions: this.sources(1) }),
      () => ({ prefixes: named().map(({ id }) => id.slice(0, pick([1, 4, 4, 5, 5, 6]))) }),
      () => ({ streams: [pick(STREAMS)] }),
      () => ({
        saved: pick([{ from: times[1] }, { before: times[0] + 1 }, { from: times[0], before: times[0] + PAUSE }]),
      }),
      () => (this.oneIn(3) ? { everything: true } : { revisions: this.sources(2) }),
    ];
    return Object.assign({}, ...this.some(kinds, 1, 1, 1, 2, 3).map((kind) => kind()));
  }
}

async function hold(store: RandomStore, target) {
  store.holds.push((await placeHold(store.ctx, STORE, target, "counsel")).id);
}

/** Each with how often it is drawn. */
const OPERATIONS = {
  save: [
    (store) =>
      store.save({
        id: (store.oneIn(3) && store.pick(store.saves)?.id) || store.fresh("id"),
        payload: store.oneIn(2) ? store.pick(COMMON_PAYLOADS) : store.fresh("payload").padEnd(store.pick([0, 0, 600])),
        dependencies: store.sources(0, 0, 1, 1, 2),
        about: store.oneIn(2) ? [...new Set([store.someone(), ...store.some(PEOPLE, 0, 0, 0, 1)])] : undefined,
      }),
    24,
  ],
  saveAgain: [(store) => store.save(store.pick(store.saves)), 4],
  select: [(store) => select(store.ctx, STORE, store.sources(1, 2)), 1],
  decide: [
    async (store) => {
      const stream = store.pick(STREAMS);
      const expected = (await history(store.ctx, STORE, stream)).at(-1)?.id ?? null;
      const words = { key: store.fresh("key"), actor: "a", reason: "r", purpose: "p" };
      return accept(store.ctx, STORE, { stream, expected, roots: store.sources(1), ...words });
    },
    4,
  ],
  alias: [(store) => addAliases(store.ctx, STORE, store.pick(PEOPLE), [store.pick(ALIASES)]), 4],
  unalias: [(store) => unalias(store.ctx, STORE, store.pick([...ALIASES, store.someone()]), "application"), 2],
  merge: [(store) => mergePeople(store.ctx, STORE, store.someone(), store.someone(), "application"), 3],
  readmit: [(store) => readmit(store.ctx, STORE, store.someone(), "application"), 1],
  attribute: [async (store) => attribute(store.ctx, STORE, store.sources(1)[0], [store.someone()]), 5],
  createDocument: [
    async (store) => {
      const signers = store.some(PEOPLE, 1, 2).map((subject) => ({ name: "n", address: "a", subject }));
      const input = { title: "t", text: "t", signers, dependencies: store.sources(0, 1, 1) };
      store.documents.push((await createDocument(store.ctx, STORE, input, "application")).id);
      await store.list();
    },
    3,
  ],
  finishDocument: [
    (store) =>
      finishDocument(store.ctx, STORE, store.pick(store.documents) ?? "", { outcome: "expired" }, "application"),
    3,
  ],
  message: [
    (store) => {
      const document = store.oneIn(3) ? undefined : store.pick(store.documents);
      const input = { kind: "reminder", document, to: "a", subject: store.someone(), body: "b" } as const;
      return recordMessage(store.ctx, STORE, input, "application");
    },
    2,
  ],
  holdId: [(store) => hold(store, { id: store.pick(store.revisions)?.id }), 2],
  holdPerson: [(store) => hold(store, { subject: store.someone() }), 2],
  holdStore: [(store) => hold(store, { everything: true }), 0],
  release: [(store) => releaseHold(store.ctx, STORE, store.holds.splice(store.below(2), 1)[0] ?? "", "counsel"), 3],
  forget: [(store) => store.forget(store.oneIn(2) ? { subject: store.someone() } : { revisions: store.sources(1) }), 1],
  backUp: [(store) => submitRequest(store.ctx, STORE, { kind: "backup", by: "operator" }), 1],
} satisfies Record<string, [(store: RandomStore) => Promise<unknown>, number]>;

export type Operation = keyof typeof OPERATIONS;

/** Between `minLength` and `maxLength` operations, but for those left out. */
export function operations(minLength: number, maxLength: number, leftOut: readonly Operation[] = []) {
  const names = (Object.keys(OPERATIONS) as Operation[]).filter((name) => !leftOut.includes(name));
  const weighted = names.flatMap((name) => Array<Operation>(OPERATIONS[name][1]).fill(name));
  return fc.array(fc.constantFrom(...weighted), { minLength, maxLength, size: "max" });
}
