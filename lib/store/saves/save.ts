import { at } from "../../kernel/common/collections.ts";
import { settle, unwrap } from "../../kernel/common/settle.ts";
import { failed } from "../../kernel/errors/errors.ts";
import type { Reference } from "../../kernel/graft/reference.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Draft } from "../../storage/catalog/drafts.ts";
import type { ConditionalPosition, SaveTime } from "../../storage/catalog/save-order.ts";
import type { ImageReader } from "../../storage/image/image-reader.ts";
import type { Lease } from "../../storage/journal/lease.ts";
import { checkedWriting } from "../access/access.ts";
import { watchTail } from "../access/long-tail.ts";
import type { Memo } from "../access/memo.ts";
import { putRevisions } from "../access/put-revisions.ts";
import type { StoreReference } from "../access/references.ts";
import { currentReference } from "../access/references.ts";
import { orderSaves } from "../access/save-time.ts";
import { creating } from "../access/stores.ts";
import { checkCondition, putConditional, signedTime } from "./conditional.ts";
import type { CheckedSaves } from "./draft-saves.ts";
import { checkItems, draftSaves } from "./draft-saves.ts";
import type { EarlierTry } from "./earlier-try.ts";
import { landedSaves, noteOfBoth, noteOfTry } from "./earlier-try.ts";
import { fitNewStore } from "./new-store.ts";
import type { MeasuredItem, SaveItem, SaveOptions } from "./prepare.ts";
import { measureItems, referenceOf } from "./prepare.ts";

// A save measures its payloads, checks its items against the store, creates any new people, and writes one object into
// the tail. If the image is replaced meanwhile, `checkedWriting` runs it again on the new one.

export { RESERVED_PREFIX } from "../access/reserved.ts";
export type { SaveItem } from "./prepare.ts";

/** A conditional save that loses a race can go on only if the winner saved the value that it expects. */
const MAX_RACES = 64;

interface Plan extends CheckedSaves {
  readonly times: readonly SaveTime[];
  readonly position?: ConditionalPosition | undefined;
}

interface Saved {
  readonly image: ImageReader;
  readonly references: readonly Reference[];
  /** Absent if an earlier try had done the work. */
  readonly written?: { readonly key: string; readonly drafts: readonly Draft[] };
}

/** One call, through all its tries. */
class Saving {
  readonly #items: readonly MeasuredItem[];
  readonly #memo: Memo | undefined;
  /** Given for a conditional save. */
  readonly #writer: string | undefined;
  #earlier: EarlierTry | undefined;

  constructor(ctx: Context, items: readonly MeasuredItem[], memo: Memo | undefined) {
    this.#items = items;
    this.#memo = memo;
    this.#writer = at(items, 0).ifLatest === undefined ? undefined : (memo?.token ?? ctx.random(16).toString("hex"));
  }

  /** What to write, or the references of an earlier try that has landed. */
  readonly check = async (image: ImageReader): Promise<Plan | Reference[]> => {
    const recall = (): Promise<EarlierTry | undefined> | undefined => this.#memo?.recall<EarlierTry>();
    let [earlier, planned] = await Promise.all([this.#earlier ?? recall(), settle(this.#plan(image))]);
    // Another try may have been answered since. That matters only if this one has seen what happened after it.
    if (!earlier && this.#memo && !("value" in planned && this.#isFirstOfAll(planned.value))) earlier = await recall();
    // A check that was started early and then given up can end after the write, whose note must stay.
    this.#earlier ??= earlier;
    return (earlier && (await landedSaves(image, this.#items, earlier, this.#writer))) ?? unwrap(planned);
  };

  /** Gives nothing if a conditional save has lost a race. */
  readonly write = async (image: ImageReader, lease: Lease, plan: Plan | Reference[]): Promise<Saved | undefined> => {
    if (Array.isArray(plan)) return { image, references: plan };
    const { times, position } = plan;
    const [{ saves, drafts }] = await Promise.all([
      draftSaves(image, plan, times, lease),
      image.tail.leaveMarks(lease),
    ]);
    const note = noteOfTry(image, this.#items, saves, times);
    // An image that is being disposed of can hide an earlier try, which the next image then shows.
    this.#earlier = this.#earlier ? noteOfBoth(this.#earlier, note) : note;
    // A plain save may land twice while its call is open, so its note can wait. A conditional one may not.
    const noted = this.#memo?.remember(note, (other) => noteOfBoth(other, note));
    if (position) await noted;
    else if (noted) image.beforeAnswer(noted);
    const key = await (position
      ? putConditional(image, at(drafts, 0), position, lease)
      : putRevisions(image, drafts, lease));
    if (key !== undefined) return { image, references: saves.map(referenceOf), written: { key, drafts } };
    this.#earlier = undefined;
    return undefined;
  };

  async #plan(image: ImageReader): Promise<Plan | Reference[]> {
    const [items, writer] = [this.#items, this.#writer];
    const plan = async (): Promise<Plan> => {
      const [times, checked] = await Promise.all([orderSaves(image, items), checkItems(image, items)]);
      return Object.assign(checked, { times });
    };
    if (writer === undefined) return plan();
    // The times are read after the condition, so that they allow for all that it has seen.
    const condition = await checkCondition(image, at(items, 0), writer);
    if ("own" in condition) return [{ id: condition.own.name, revision: condition.own.digest }];
    const { times, ...checked } = await plan();
    return { ...checked, ...condition, times: times.map((time) => signedTime(time, writer)) };
  }

  /** Whether the plan follows no later save and no delete. Landing late, it then changes nothing. */
  #isFirstOfAll(plan: Plan | Reference[]): boolean {
    if (Array.isArray(plan)) return true;
    const isUnmoved = ({ savedAt }: SaveTime, index: number): boolean => savedAt === at(this.#items, index).startedAt;
    return !plan.position && plan.times.every(isUnmoved) && plan.saves.every(({ life }) => life === 0);
  }
}

/** Saves all the items or none, as one object. A store or a person that is new is created, unless the save is refused. */
export async function saveMany(
  ctx: Context,
  store: string,
  given: readonly SaveItem[],
  options: SaveOptions = {},
): Promise<StoreReference[]> {
  const items = await measureItems(ctx, store, given, options);
  if (items.length === 0) return [];
  const { check, write } = new Saving(ctx, items, options.memo);
  for (let race = 0; race < MAX_RACES; race++) {
    const saved = await creating(
      ctx,
      store,
      () => fitNewStore(ctx, store, items),
      () => checkedWriting(ctx, store, check, write),
    );
    if (!saved) continue;
    const { image, references, written } = saved;
    if (written) await watchTail(image, written.key, written.drafts);
    return references.map((reference) => currentReference(image.head, reference));
  }
  throw failed("busy", `"${at(items, 0).id}" changed too often. Try again.`);
}

export async function save(
  ctx: Context,
  store: string,
  item: SaveItem,
  options?: SaveOptions,
): Promise<StoreReference> {
  return at(await saveMany(ctx, store, [item], options), 0);
}
