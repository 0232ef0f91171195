import pMap from "p-map";
import type { Client } from "../client/client.ts";
import type { RequestsEverywhere } from "../client/methods/everywhere.ts";
import { ForgetgateError, failed, hasCode, invalid } from "../core/errors.ts";
import type { EraseFlags, Outcome } from "./erase.ts";
import { filingFrom } from "./filing.ts";
import { columns } from "./format.ts";
import { outcomeInWords } from "./register-lines.ts";
import type { Session } from "./session.ts";

const STORES_AT_ONCE = 4;

type StoreOutcome = Outcome & { readonly store: string };

async function previewEverywhere(session: Session, who: string, flags: EraseFlags): Promise<StoreOutcome[]> {
  const client = await session.client();
  const inStore = async (name: string): Promise<StoreOutcome[]> => {
    const store = client.store(name);
    try {
      if (flags.wherePresent && (await store.person(who)).status !== "present") return [];
      return [{ store: name, ...(await store.preview({ subject: who }, { limit: 1 })).people?.[0] }];
    } catch (error) {
      if (!hasCode(error, "role_missing")) throw error;
      session.note(`Your roles leave out store ${name}.`);
      return [];
    }
  };
  return (await pMap(await client.stores(), inStore, { concurrency: STORES_AT_ONCE })).flat();
}

function storeLines(stores: readonly StoreOutcome[]): string[] {
  const rows = stores.map((each) => [each.store, outcomeInWords(each), each.removed ?? "", each.held ?? ""]);
  return rows.length > 0 ? columns([["STORE", "WOULD BE", "REMOVED", "HELD"], ...rows]) : ["No store would be asked."];
}

interface Standing {
  readonly store: string;
  readonly request?: string;
  readonly status: string;
  readonly outcome?: string | undefined;
  readonly error?: string;
}

/**
 * A few stores are copied at a time. On AWS each disposal then waits out the write deadline, so all are brought that
 * far before any is awaited.
 */
async function seeThrough(
  client: Client,
  items: RequestsEverywhere["items"],
  approve: true | undefined,
): Promise<Standing[]> {
  const advance = async (standing: Standing, until?: (request: { status: string }) => boolean): Promise<Standing> => {
    if (standing.request === undefined) return standing;
    const store = client.store(standing.store);
    try {
      const { id, status } = await store.waitFor(standing.request, { approve, until });
      return { ...standing, status, outcome: (await store.registerEntry(id)).people[0]?.outcome };
    } catch (error) {
      if (!(error instanceof ForgetgateError)) throw error;
      return { store: store.name, status: error.code, error: error.message };
    }
  };
  const isDisposing = ({ status }: { status: string }): boolean => status === "disposing";
  const filed = items.map(
    ({ store, ...item }): Standing =>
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
    const stores = await previewEverywhere(session, who, flags);
    return session.result({ stores }, () => [...storeLines(stores), "Nothing was changed."]);
  }
  if (!flags.yes && !requestOnly) {
    session.note(...storeLines(await previewEverywhere(session, who, flags)), "");
    const agreed = await session.confirm(`Erase ${who} from these stores? This cannot be undone.`);
    if (!agreed) throw failed("declined", "Nobody was erased.");
  }
  const client = await session.client();
  const { items, everyStore } = await client.forgetEverywhere(who, { ...filingFrom(flags), wherePresent });
  const stores = await seeThrough(client, items, requestOnly ? undefined : true);
  if (!everyStore) session.note("Only the stores in which you have the role request were asked.");
  const isDone = ({ status }: { status: string }): boolean =>
    status === "complete" || (requestOnly === true && status === "awaiting");
  if (!stores.every(isDone) || (stores.length === 0 && !wherePresent)) process.exitCode = 1;
  const rows = stores.map((each) => [each.store, each.status, each.outcome ?? "-", each.request ?? each.error ?? ""]);
  session.result({ stores, everyStore }, () =>
    rows.length > 0 ? columns([["STORE", "STATUS", "OUTCOME", "REQUEST"], ...rows]) : ["No request was made."],
  );
}
