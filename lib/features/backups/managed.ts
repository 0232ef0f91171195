import { notFound, refused } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { firstNamedAt, type JournalEntry, type ManagedBackup, parseEntry } from "../../storage/journal/entry.ts";
import { assertCurrent, enter } from "../../storage/journal/gate.ts";
import { witnessed } from "../../storage/journal/witness.ts";
import { type Adopted, type Adoption, adopt } from "../transfer/adopt.ts";
import { otherStore } from "../transfer/copy-gate.ts";
import { LATEST, parseBackupId } from "./backup-id.ts";

/** The generation in which a backup was begun, even if it has been disposed of since. */
async function generationOf(ctx: Context, store: string, image: string): Promise<number | undefined> {
  const text = await witnessed(ctx, store, firstNamedAt(image));
  const entry = text === undefined ? undefined : parseEntry(text);
  return entry?.attempt?.bucket === "backups" && entry.attempt.image === image ? entry.generation : undefined;
}

export async function findBackup(ctx: Context, head: JournalEntry, id: string): Promise<ManagedBackup> {
  const { store, backups } = head;
  const named = parseBackupId(id);
  if (named?.store !== undefined && named.store !== store) throw otherStore(store, named.store);
  const backup = id === LATEST ? backups.at(-1) : backups.find(({ image }) => image.name === named?.image);
  if (backup) return backup;
  const generation = named && (await generationOf(ctx, store, named.image));
  if (generation !== undefined && generation < head.generation) {
    throw refused("generation_retired", `Backup ${id} is of retired generation ${generation}, and was disposed of.`, {
      next: `Newer ones hold its survivors: forgetgate backups ${store}`,
    });
  }
  if (id === LATEST) throw notFound("no_backup", `Store ${store} has no managed backup.`);
  throw notFound("unknown_backup", `Store ${store} has no backup ${id}.`, { next: `forgetgate backups ${store}` });
}

export interface RestoreInput extends Omit<Adoption, "kind"> {
  readonly backup: string;
  readonly salvage?: boolean | undefined;
}

export async function restoreBackup(ctx: Context, store: string, input: RestoreInput): Promise<Adopted> {
  const { salvage = false } = input;
  const head = await enter(ctx, store);
  const { image, generation } = await findBackup(ctx, head, input.backup);
  if (!salvage) assertCurrent(head, generation, "restore");
  return adopt(ctx, store, { kind: "backup", name: image.name, generation, salvage }, { ...input, kind: "restore" });
}
