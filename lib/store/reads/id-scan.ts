import type { Inferred } from "../../kernel/common/inferred.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import type { NameRange } from "../../storage/base/catalog-scan.ts";
import type { SaveEntry } from "../../storage/catalog/save-order.ts";
import type { IdHistory, ImageReader } from "../../storage/image/image-reader.ts";
import { AFTER_RESERVED, RESERVED_PREFIX } from "../access/reserved.ts";
import type * as schemas from "./schemas.ts";

export type IdFilter = Inferred<typeof schemas.idFilter>;

type History = IdHistory<SaveEntry>;

/** A bounded scan reads about this many leaves of the catalog in one call. */
const LEAVES_PER_CALL = 40;

/** Upper case, since lower case would tell apart "ß" and "ss", and the two forms of sigma. */
const folded = (text: string): string => text.normalize("NFKC").toUpperCase();

/** Jumps over Forgetgate's own ids, of which there is at least one for each person. */
async function* withoutInternal(image: ImageReader, range: NameRange): AsyncGenerator<History> {
  for await (const history of image.listHistories(range)) {
    const name = history.saves[0]?.name ?? "";
    if (!name.startsWith(RESERVED_PREFIX)) yield history;
    else return yield* image.listHistories({ ...range, from: range.reverse ? RESERVED_PREFIX : AFTER_RESERVED });
  }
}

/** One call's walk through the ids that pass a filter. */
export class IdScan {
  /** Set if the walk gave up before the end of its range. The next call goes on after this. */
  stoppedAt: Reference | undefined;
  readonly #image: ImageReader;
  readonly #filter: IdFilter;
  #rowsLeft: number;

  /** No index serves `contains`, so a walk with that is always bounded. */
  constructor(image: ImageReader, filter: IdFilter, isBounded = Boolean(filter.contains)) {
    this.#image = image;
    this.#filter = filter;
    this.#rowsLeft = isBounded ? LEAVES_PER_CALL * image.ctx.tuning.catalogBlockRows : Infinity;
  }

  histories(range: NameRange): AsyncGenerator<History> {
    const all =
      this.#filter.internal === false ? withoutInternal(this.#image, range) : this.#image.listHistories(range);
    return this.#rowsLeft === Infinity && !this.#filter.contains ? all : this.#matching(all, range);
  }

  async *#matching(all: AsyncGenerator<History>, { from, reverse }: NameRange): AsyncGenerator<History> {
    const wanted = folded(this.#filter.contains ?? "");
    for await (const history of all) {
      if (!wanted || folded(history.saves[0]?.name ?? "").includes(wanted)) yield history;
      this.#rowsLeft -= history.saves.length;
      // The caller is told where it stopped, so that is never at a deleted id.
      const last = history.shown.at(reverse ? 0 : -1);
      if (this.#rowsLeft > 0 || !last || last.name === from) continue;
      this.stoppedAt = { id: last.name, revision: last.digest };
      return;
    }
  }
}
