import { conflict } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import type { Graph } from "../../storage/catalog/graph.ts";
import { loadSealed } from "../../storage/image/load-inventory.ts";
import { idAtKey } from "../../storage/image/unreadable.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { lookAround } from "../../store/access/kept-inventory.ts";
import type { Neighbourhood } from "../../store/access/neighbourhood.ts";
import { withDraft } from "../planner/draft.ts";
import { cutItems, type IntakeItems, ITEM_LISTS, intakeOf, mapItems } from "../planner/intake-outcome.ts";
import { Merge } from "../planner/merge.ts";
import { type NamedItem, namedItem } from "../requests/named-item.ts";
import type { Intake, Request, Source } from "../requests/request.ts";

export type { IntakeItems, NamedItem };

/** What an import or a restore would do now, from the plan that a run makes. `limit` bounds each list. */
export async function previewIntake(
  ctx: Context,
  store: string,
  kind: "import" | "restore",
  source: Source,
  limit = Infinity,
): Promise<{ intake: Intake; items: IntakeItems }> {
  return withDraft(ctx, store, { id: "", kind, source, isDryRun: true }, (blueprint) => {
    const { intake, items } = intakeOf(blueprint, blueprint.merge ?? new Merge());
    const lost = items.lost.map((item) => withId(blueprint.inventory, item));
    return { intake, items: cutItems({ ...items, lost }, limit) };
  });
}

const lostId = ({ kind, name = "" }: NamedItem): Handle | undefined => (kind === "lost" ? idAtKey(name) : undefined);

/**
 * Names a lost save by its id, if another revision of that id gives the name. That revision may now be the current one.
 */
function withId(graph: Graph, item: NamedItem): NamedItem {
  const id = lostId(item);
  const sibling = id === undefined ? undefined : graph.byName.first(id);
  return sibling === undefined ? item : { ...item, name: `a revision of ${graph.name(sibling)}` };
}

function withNames(graph: Graph, items: readonly NamedItem[]): NamedItem[] {
  return items.map((item) => {
    const row = graph.byHandle.first(item.key);
    return withId(graph, row === undefined ? item : namedItem(graph, row));
  });
}

function loadNamesOf(around: Neighbourhood, items: IntakeItems): Promise<void> {
  const all = ITEM_LISTS.flatMap((name) => items[name]);
  return around.load(
    all.map(({ key }) => key),
    all.flatMap((item) => lostId(item) ?? []),
  );
}

/** What an import or a restore did. Names are looked up now, so an item that is forgotten has only its key. */
export async function intakeItemsOf(ctx: Context, request: Request, limit = Infinity): Promise<IntakeItems> {
  const { id, store, source, results } = request;
  const pin = results.at(-1)?.intakeItems;
  if (pin === undefined) throw conflict("wrong_kind", `Request ${id} has no list of what it took in.`);
  const nameless = cutItems(await pinnedJson<IntakeItems>(ctx, store, pin), limit);
  return readingAfresh(ctx, store, async (image) => {
    const items = await lookAround(
      image,
      (around) => loadNamesOf(around, nameless),
      (inventory) => mapItems(nameless, (list) => withNames(inventory, list)),
    );
    const backup = image.head.backups.find((each) => each.image.name === source?.name);
    if (!backup || items.leftOut.length === 0) return items;
    return { ...items, leftOut: withNames(await loadSealed(ctx, store, "backups", backup.image), items.leftOut) };
  });
}
