import pMap from "p-map";
import type { Approver, Explanation, FollowOptions } from "../../client/calls/follow.ts";
import type { Client } from "../../client/client.ts";
import type { RequestsEverywhere } from "../../client/methods/everywhere.ts";
import { unattributedInWords } from "../../features/receipts/statements.ts";
import { unattributedLeftBy } from "../../forget/requests/counts.ts";
import { groupBy } from "../../kernel/common/collections.ts";
import { ForgetgateError, failed, hasCode, invalid } from "../../kernel/errors/errors.ts";
import { filingFrom } from "../input/filing.ts";
import type { Session } from "../input/session.ts";
import { SHOWN } from "../output/explanation-lines.ts";
import { columns } from "../output/format.ts";
import { whatToTry } from "../output/not-found.ts";
import { outcomeInWords } from "../output/register-lines.ts";
import { streamLines, TakenStreams } from "../output/taken-streams.ts";
import { confirmEffect } from "./confirm-effect.ts";
import type { EraseFlags, ErasureOutcome } from "./erase.ts";

const STORES_AT_ONCE = 4;

type StoreOutcome = ErasureOutcome & { readonly store: string };

type Skipped = RequestsEverywhere["skipped"];

interface Previews {
  readonly previews: Explanation[];
  readonly skipped: Skipped;
}

const SKIPPED_AS = { erased: "erased before", "not-found": "not found before", unknown: "not known", present: "known" };

async function previewEverywhere(session: Session, who: string, flags: EraseFlags): Promise<Previews> {
  const client = await session.client();
  const skipped: Skipped = [];
  const inStore = async (name: string): Promise<Explanation[]> => {
    const store = client.store(name);
    try {
      const standing = flags.wherePresent ? (await store.person(who)).status : "present";
      if (standing === "present") return [await store.preview({ subject: who }, { limit: SHOWN })];
      skipped.push({ store: name, standing });
      return [];
    } catch (error) {
      if (!hasCode(error, "role_missing")) throw error;
      session.note(`Your roles leave out store ${name}.`);
      return [];
    }
  };
  const previews = (await pMap(await client.stores(), inStore, { concurrency: STORES_AT_ONCE })).flat();
  return { previews, skipped: skipped.sort((a, b) => (a.store < b.store ? -1 : 1)) };
}

/** Names the stores in which the identifier leads to nobody, so that no `complete` there is read as "erased". */
function elsewhereLines(notFoundIn: readonly string[], skipped: Skipped): string[] {
  const skips = Array.from(
    groupBy(skipped, ({ standing }) => SKIPPED_AS[standing]),
    ([standing, group]) => `Skipped, as ${standing}: ${group.map(({ store }) => store).join(", ")}.`,
  );
  const missed = `Not found in ${notFoundIn.join(", ")}, so nothing is erased there.`;
  const mayBeMissed = notFoundIn.length > 0 || skipped.some(({ standing }) => standing !== "erased");
  return [
    ...skips,
    ...(notFoundIn.length > 0 ? [missed] : []),
    ...(mayBeMissed
      ? ["Aliases belong to one store, so their data may be there under another identifier.", ...whatToTry("STORE")]
      : []),
  ];
}

function storesWithNobody(outcomes: readonly { store: string; outcome?: string | undefined }[]): string[] {
  return outcomes.flatMap(({ store, outcome }) => (outcome === "nothing-found" ? store : []));
}

const outcomeOf = ({ store, people }: Explanation): StoreOutcome => ({ store, ...people?.[0] });

const staysIn = (store: string, unattributed = 0): string[] =>
  unattributed > 0 ? [`Stays in ${store}: ${unattributedInWords(unattributed)}.`] : [];

function storeLines({ previews, skipped }: Previews): string[] {
  const elsewhere = elsewhereLines(storesWithNobody(previews.map(outcomeOf)), skipped);
  if (previews.length === 0) return ["No store would be asked.", ...elsewhere];
  const rows = previews
    .map(outcomeOf)
    .map((each) => [each.store, outcomeInWords(each), each.removed ?? "", each.held ?? ""]);
  return [
    ...columns([["STORE", "WOULD BE", "REMOVED", "HELD"], ...rows]),
    ...previews.flatMap(({ store, removed, counts }) =>
      streamLines(`In ${store}, it`, removed.streams, counts.streams),
    ),
    ...elsewhere,
    ...previews.flatMap(({ store, counts }) => staysIn(store, counts.unattributed)),
  ];
}

/** Approves the effects that were shown. Any other is shown now, one question at a time. */
async function askOnce(session: Session, who: string, flags: EraseFlags): Promise<Approver> {
  const found = await previewEverywhere(session, who, flags);
  session.note(...storeLines(found), "");
  const agreed = await session.confirm(`Erase ${who} from these stores? This cannot be undone.`);
  if (!agreed) throw failed("declined", "Nobody was erased.");
  const shown = new Map(found.previews.map(({ store, effect }) => [store, effect]));
  let asked: Promise<boolean> = Promise.resolve(true);
  return (now) => {
    if (shown.get(now.store) === now.effect) return true;
    asked = asked.then(() => confirmEffect(session, now));
    return asked;
  };
}

interface StoreErasure {
  readonly store: string;
  readonly request?: string;
  readonly status: string;
  readonly outcome?: string | undefined;
  readonly unattributed?: number | undefined;
  readonly error?: string;
}

/**
 * Follows the requests to their end, a few at a time. All are first brought as far as disposal, because on AWS each
 * disposal waits out the write deadline, and those waits can overlap.
 */
async function seeThrough(
  client: Client,
  items: RequestsEverywhere["items"],
  options: FollowOptions,
): Promise<StoreErasure[]> {
  const advance = async (
    standing: StoreErasure,
    until?: (request: { status: string }) => boolean,
  ): Promise<StoreErasure> => {
    if (standing.request === undefined) return standing;
    const store = client.store(standing.store);
    try {
      const request = await store.waitFor(standing.request, { ...options, until });
      const outcome = (await store.registerEntry(request.id)).people[0]?.outcome;
      return { ...standing, status: request.status, outcome, unattributed: unattributedLeftBy(request) || undefined };
    } catch (error) {
      if (!(error instanceof ForgetgateError)) throw error;
      return { store: store.name, status: error.code, error: error.message };
    }
  };
  const isDisposing = ({ status }: { status: string }): boolean => status === "disposing";
  const filed = items.map(
    ({ store, ...item }): StoreErasure =>
      "error" in item
        ? { store, status: item.error.code, error: item.error.message }
        : { store, request: item.request.id, status: item.request.status },
  );
  const copied = await pMap(filed, (each) => advance(each, isDisposing), { concurrency: STORES_AT_ONCE });
  return pMap(copied, (each) => (isDisposing(each) ? advance(each) : each), { concurrency: STORES_AT_ONCE });
}

export async function eraseEverywhere(session: Session, flags: EraseFlags): Promise<void> {
  const { subject: [who, ...others] = [], wherePresent, requestOnly } = flags;
  if (who === undefined || others.length > 0) throw invalid("usage", "--all-stores takes exactly one --subject.");
  if (flags.dryRun) {
    const found = await previewEverywhere(session, who, flags);
    const result = { stores: found.previews.map(outcomeOf), skipped: found.skipped };
    return session.result(result, () => [...storeLines(found), "Nothing was changed."]);
  }
  const approve = requestOnly ? undefined : flags.yes || (await askOnce(session, who, flags));
  const taken = new TakenStreams(session);
  const client = await session.client();
  const { items, skipped, everyStore } = await client.forgetEverywhere(who, {
    ...filingFrom(flags),
    verify: flags.verify,
    wherePresent,
  });
  const standings = await seeThrough(client, items, { approve, onStreams: taken.add });
  const stores = standings.map((each) => ({ ...each, streams: flags.yes && taken.of(each.request ?? "") }));
  if (!everyStore) session.note("Only the stores in which you have the role request were asked.");
  const isDone = ({ status }: { status: string }): boolean =>
    status === "complete" || (requestOnly === true && status === "awaiting");
  if (!stores.every(isDone) || (stores.length === 0 && !wherePresent)) process.exitCode = 1;
  const rows = stores.map((each) => [
    each.store,
    each.status,
    each.outcome?.replace("-", " ") ?? "-",
    each.request ?? each.error ?? "",
  ]);
  const strangers = items.filter(({ standing }) => standing === "unknown" || standing === "not-found");
  const notFoundIn = requestOnly ? strangers.map(({ store }) => store) : storesWithNobody(stores);
  session.result({ stores, skipped, everyStore }, () => [
    ...(rows.length > 0 ? columns([["STORE", "STATUS", "OUTCOME", "REQUEST"], ...rows]) : ["No request was made."]),
    ...stores.flatMap(({ store, unattributed }) => staysIn(store, unattributed)),
    ...elsewhereLines(notFoundIn, skipped),
  ]);
}
