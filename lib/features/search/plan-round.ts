import pMap from "p-map";
import { decrypt, encrypt, NONCE_BYTES } from "../../kernel/common/aes-gcm.ts";
import { sum } from "../../kernel/common/collections.ts";
import { FIELD } from "../../storage/catalog/catalog.ts";
import { damaged } from "../../storage/catalog/entry.ts";
import type { Inventory } from "../../storage/catalog/inventory.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { readingAfresh } from "../../store/access/access.ts";
import { isBookkeeping } from "../../store/person-records/nameless.ts";
import { type Alias, aliasesOf, finderFor, spelledOut } from "./aliases.ts";
import { type Finding, someTerms } from "./findings.ts";
import { lookAfresh } from "./fresh-inventory.ts";
import { jobsFor } from "./jobs.ts";
import type { SearchFiles } from "./search-files.ts";
import { termsIn } from "./search-records.ts";
import type { StoredTerms } from "./terms.ts";
import type { Finder } from "./text/finder.ts";

/** One pass of the Map. The first covers all that the store holds, and any other what the one before it left. */
export interface Round {
  /** Keeps its files apart from those of a repeat of the step that planned it. */
  readonly name: string;
  readonly image: string;
  readonly jobs: number;
  readonly at: number;
  readonly aliases: readonly Alias[];
  readonly records: number;
  readonly bytes: number;
  readonly deleted: number;
  /** What the catalog alone shows. */
  readonly findings: readonly Finding[];
}

const NO_BYTES = Buffer.alloc(0);

const roundFile = (round: number): string => `round-${round}`;
export const jobFile = ({ name }: Pick<Round, "name">, job: number): string => `job-${name}-${job}`;
export const resultFile = ({ name }: Pick<Round, "name">, job: number): string => `result-${name}-${job}`;

/** A lost record is reported as unread. If it is a stub, the catalog still has its name, which may hold a term. */
function lostFinding(inventory: Inventory, row: number, finder: Finder): Finding {
  const kind = inventory.kind(row);
  const terms = kind === "revision" || kind === "decision" ? someTerms(termsIn(finder, inventory.name(row))) : [];
  const places = terms.length > 0 ? ([kind === "revision" ? "id" : "stream"] as const) : [];
  return { key: inventory.handle(row), places, terms, unread: "damaged", isDeleted: inventory.isDeleted(row) };
}

/** A selection has only the ids of other records, and a person's record only hashes. */
const holdsUsersText = (inventory: Inventory, row: number): boolean =>
  inventory.kind(row) !== "selection" && !isBookkeeping(inventory, row);

export async function findRound(files: SearchFiles, { key }: StoredTerms, number: number): Promise<Round | undefined> {
  const file = await files.find<Omit<Round, "aliases">>(roundFile(number));
  if (!file) return undefined;
  return { ...file.value, aliases: JSON.parse(decrypt(Buffer.from(key, "hex"), NO_BYTES, file.body).toString()) };
}

export async function readRound(files: SearchFiles, stored: StoredTerms, number: number): Promise<Round> {
  const round = await findRound(files, stored, number);
  if (!round) throw damaged(roundFile(number), "of a search is missing");
  return round;
}

/** Plans and stores a round, unless a repeat of this step is quicker. Gives the one that stands. */
export async function planRound(
  files: SearchFiles,
  stored: StoredTerms,
  number: number,
  earlier?: { readonly aliases: readonly Alias[]; readonly left: readonly Handle[] },
): Promise<Round> {
  const { ctx, store, handles } = files;
  const { terms, key } = stored;
  const [name, at] = [ctx.random(6).toString("hex"), ctx.clock.now()];
  const { jobs, aliases, ...plan } = await readingAfresh(ctx, store, (image) =>
    lookAfresh(image, async (inventory) => {
      const aliases = earlier?.aliases ?? (await spelledOut(ctx, handles, aliasesOf(inventory, terms)));
      // A record that was left and has no row may lie in a part of the catalog that has been damaged since.
      const rows = earlier
        ? [...new Set([...inventory.rowsOf(earlier.left), ...inventory.lost])]
        : inventory.rowsWhere((row) => holdsUsersText(inventory, row));
      const lost = rows.filter((row) => inventory.lost.has(row) || inventory.isStub(row));
      const present = inventory.lost.size > 0 ? rows.filter((row) => !inventory.lost.has(row)) : rows;
      const finder = lost.length > 0 ? finderFor(handles, terms, aliases) : undefined;
      return {
        image: image.head.image.name,
        aliases,
        jobs: jobsFor(ctx, inventory, present),
        records: rows.length,
        bytes: sum(present, (row) => inventory.number(row, FIELD.documentSize) + inventory.number(row, FIELD.size)),
        deleted: sum(rows, (row) => Number(inventory.isDeleted(row))),
        findings: finder ? lost.map((row) => lostFinding(inventory, row, finder)) : [],
      };
    }),
  );
  await pMap(jobs, ({ objects, rows }, job) => files.write(jobFile({ name }, job), objects, rows), { concurrency: 16 });
  const secret = encrypt(
    Buffer.from(key, "hex"),
    ctx.random(NONCE_BYTES),
    NO_BYTES,
    Buffer.from(JSON.stringify(aliases)),
  );
  await files.write(
    roundFile(number),
    { ...plan, name, at, jobs: jobs.length } satisfies Omit<Round, "aliases">,
    secret,
  );
  return readRound(files, stored, number);
}
