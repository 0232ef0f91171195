import pMap from "p-map";
import { at, partitionPoint } from "../../kernel/common/collections.ts";
import type { Digest } from "../../kernel/common/digest.ts";
import { hasCode } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { perContext } from "../../kernel/ports/per-context.ts";
import type { SortKey } from "../catalog/catalog.ts";
import { type Catalog, compareKeys } from "../catalog/catalog.ts";
import type { Entry, Kind, Located } from "../catalog/entry.ts";
import type { NewestSaves } from "../catalog/save-order.ts";
import type { Handles } from "../journal/handles.ts";
import type { Site } from "../layout.ts";
import type { LeafSlice, NameRange } from "./catalog-scan.ts";
import { scanLeaves, scanNames } from "./catalog-scan.ts";
import type { CatalogSpan, Descriptor, Run } from "./descriptor.ts";
import { cachedDescriptor } from "./descriptor.ts";
import { handleWord, INDEX_KIND, indexKey } from "./index-keys.ts";
import { mayHaveKey } from "./index-reader.ts";
import { rowsWithName } from "./leaf-outline.ts";
import { PinnedReader } from "./pinned-reader.ts";
import { RecordPlaces } from "./record-places.ts";

/** Sorts after any digest. */
const AFTER_DIGESTS = "g";
/** A short command would spend more on the runs' filters than they save it. */
const LOOKUPS_BEFORE_FILTERS = 32;
const NAME_DOMAINS: Partial<Record<Kind, string>> = { revision: "id", decision: "stream", selection: "object" };

const lookupsOf = perContext(() => ({ count: 0 }));

/** The last span that starts at or before the key, or the first. */
function spanFor(spans: readonly CatalogSpan[], key: SortKey): number {
  return Math.max(partitionPoint(spans.length, (index) => compareKeys(at(spans, index).first, key) <= 0) - 1, 0);
}

type Within = (key: SortKey) => boolean;

/** Lookups in a sealed base. Each reads one path through the catalog of each run, at any size. */
export class BaseReader {
  readonly #ctx: Context;
  readonly #handles: Handles;
  readonly #site: Site;
  readonly #pin: Digest;
  readonly #pinned: PinnedReader;

  constructor(ctx: Context, handles: Handles, site: Site, descriptor: Digest) {
    this.#ctx = ctx;
    this.#handles = handles;
    this.#site = site;
    this.#pin = descriptor;
    this.#pinned = new PinnedReader(ctx, site.bucket);
  }

  descriptor(): Promise<Descriptor> {
    return cachedDescriptor(this.#ctx, this.#site, this.#pin);
  }

  /** A record lies in one run, so damage to another does not keep it from being found. */
  async find(key: SortKey): Promise<Located | undefined> {
    const within: Within = (candidate) => compareKeys(candidate, key) <= 0;
    const runs = await this.#runsFor(key[0], key[1]);
    const looks = await Promise.allSettled(runs.map((run) => this.#lookUp(run, key, within)));
    for (const look of looks) if (look.status === "fulfilled" && look.value[0]) return look.value[0];
    for (const look of looks) if (look.status === "rejected") throw look.reason;
    return undefined;
  }

  /** The records of one id or stream, in no order. */
  async named(kind: Kind, name: string): Promise<Located[]> {
    const within: Within = (key) => key[0] === kind && key[1] === name;
    const runs = await this.#runsFor(kind, name);
    return (await Promise.all(runs.map((run) => this.#lookUp(run, [kind, name, ""], within)))).flat();
  }

  /** The entries of each name in a range, in no order within a name. It reads a leaf only once it gets there. */
  async *entriesByName(kind: Kind, range: NameRange): AsyncGenerator<Entry[]> {
    for await (const { rows } of scanNames(this.#pinned, (await this.descriptor()).runs, kind, range)) {
      yield rows.map(({ slice, row }) => slice.rows.entry(row));
    }
  }

  /** The same with where their bytes lie, which costs a look into the runs' tables. */
  async *locatedByName(kind: Kind, range: NameRange): AsyncGenerator<Located[]> {
    const pages = new WeakMap<LeafSlice, Located[]>();
    for await (const { rows } of scanNames(this.#pinned, (await this.descriptor()).runs, kind, range)) {
      const group: Located[] = [];
      for (const { slice, row } of rows) {
        const page = pages.get(slice) ?? (await this.#locateSlice(slice));
        pages.set(slice, page);
        group.push(at(page, row - slice.start));
      }
      yield group;
    }
  }

  /** Notes the ids' save times. It reads only leaves with a time that counts, and so none while clocks agree. */
  async noteSaves(newest: NewestSaves): Promise<void> {
    for (const { catalog } of (await this.descriptor()).runs.toReversed())
      await this.#noteSavesIn(catalog, newest.ids, newest);
  }

  /** Visits the spans that may hold a newer save of one of the ids, newest first, so that most can then be left out. */
  async #noteSavesIn(spans: readonly CatalogSpan[], ids: Iterable<string>, newest: NewestSaves): Promise<void> {
    const timeOf = (number: number): number => at(spans, number).newest ?? Number.MAX_VALUE;
    if (!spans.some((_, number) => newest.wouldCount(timeOf(number)))) return;
    const idsIn = new Map<number, string[]>();
    for (const id of ids) {
      const last = spanFor(spans, ["revision", id, AFTER_DIGESTS]);
      for (let number = spanFor(spans, ["revision", id, ""]); number <= last; number++) {
        if (!idsIn.get(number)?.push(id)) idsIn.set(number, [id]);
      }
    }
    const visit = async (span: CatalogSpan, wanted: string[]): Promise<void> => {
      if (span.height > 0) return this.#noteSavesIn(await this.#pinned.children(span), wanted, newest);
      const rows = await this.#pinned.rows(span);
      for (let row = 0; row < rows.length; row++) {
        const time = rows.savedAt(row);
        if (newest.wouldCount(time) && rows.kind(row) === "revision") newest.note(rows.name(row), time);
      }
    };
    const visitIfNewer = async ([number, candidates]: [number, string[]]): Promise<void> => {
      const wanted = candidates.filter((id) => newest.wouldCount(timeOf(number), id));
      if (wanted.length === 0) return;
      await visit(at(spans, number), wanted).catch((error) => {
        if (!hasCode(error, "damaged")) throw error;
        // What cannot be read is no later than its span says, and must not keep its ids from being saved.
        for (const id of wanted) newest.note(id, at(spans, number).newest ?? 0);
      });
    };
    const newestFirst = [...idsIn].sort(([a], [b]) => timeOf(b) - timeOf(a));
    // The first goes alone: what it finds often rules out all the others.
    await pMap(newestFirst.slice(0, 1), visitIfNewer);
    await pMap(newestFirst.slice(1), visitIfNewer, { concurrency: 4 });
  }

  /** The runs that may have a name. A process that looks often asks their filters first. */
  async #runsFor(kind: Kind, name: string): Promise<readonly Run[]> {
    const { runs } = await this.descriptor();
    const domain = NAME_DOMAINS[kind];
    if (runs.length < 2 || !domain || lookupsOf(this.#ctx).count++ < LOOKUPS_BEFORE_FILTERS) return runs;
    const key = indexKey(INDEX_KIND.name, handleWord(this.#handles(domain, name)));
    const mayHave = await Promise.all(runs.map((run) => mayHaveKey(this.#pinned, run, key)));
    return runs.filter((_, index) => mayHave[index]);
  }

  /** The records of a run in a range, which must lie within one name. */
  async #lookUp(run: Run, from: SortKey, within: Within): Promise<Located[]> {
    const [kind, name] = from;
    const rowsOfId = (leaf: CatalogSpan): Promise<Catalog> =>
      rowsWithName(this.#pinned, leaf, name, this.#handles("id", name));
    const found: Located[] = [];
    for await (const slice of scanLeaves(
      this.#pinned,
      run,
      { from, within },
      {},
      kind === "revision" ? rowsOfId : undefined,
    )) {
      found.push(...(await this.#locateSlice(slice)));
    }
    return found;
  }

  async #locateSlice({ run, rows, start, end }: LeafSlice): Promise<Located[]> {
    const found = Array.from({ length: end - start }, (_, index) => ({ rows, row: start + index }));
    const places = await RecordPlaces.forRows(this.#pinned, { handles: this.#handles, site: this.#site, run }, found);
    return found.map(({ row }) => {
      const { pack, offset, blob } = places.get(rows, row);
      return Object.assign(rows.entry(row), { bucket: this.#site.bucket, key: pack.key, offset, blob });
    });
  }
}
