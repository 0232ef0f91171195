import { passCount } from "../../forget/requests/passes.ts";
import type { PersonEffect } from "../../forget/requests/person-outcome.ts";
import type { Request } from "../../forget/requests/request.ts";
import { openEnvelope, sealEnvelope } from "../../kernel/access/envelope.ts";
import { at, groupBy } from "../../kernel/common/collections.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { seqKey } from "../../storage/journal/entry.ts";
import { type Handle, handlesFor } from "../../storage/journal/handles.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { noteFolder } from "../../storage/layout.ts";
import { identifierOf, namesOf } from "../../store/person-records/spellings.ts";

// For destinations that asked for them, an erasure keeps the identifiers as they were given. They lie encrypted beside
// its note, where no backup copies them, and go with that at the latest.

/** By the handle of their canonical spelling. */
export type GivenIdentifiers = ReadonlyMap<Handle, readonly string[]>;

const rootOf = (store: string, request: string): string => `${noteFolder(store, request)}identifiers/`;

/** Each version has a folder of its own, because only a whole folder can be purged. */
async function write(ctx: Context, { store, id }: Request, version: number, given: GivenIdentifiers): Promise<void> {
  const bytes = await sealEnvelope(ctx, id, Buffer.from(JSON.stringify([...given])));
  await ctx.content.put(`${rootOf(store, id)}${seqKey(version)}/list`, bytes);
}

export async function keepIdentifiers(ctx: Context, request: Request, typed: readonly string[]): Promise<void> {
  const handles = await handlesFor(ctx, request.store);
  await write(
    ctx,
    request,
    0,
    groupBy(new Set(typed), (each) => at(namesOf(handles, identifierOf(each)), 0)),
  );
}

export async function keptIdentifiers(ctx: Context, store: string, request: string): Promise<GivenIdentifiers> {
  const newest = (await ctx.content.list(rootOf(store, request))).at(-1);
  const bytes = newest && (await ctx.content.get(newest.key));
  return new Map(bytes && JSON.parse((await openEnvelope(ctx, request, bytes)).toString()));
}

/** Call once the request's last pass has reached those destinations. Only the people who are still held stay. */
export async function dropSentIdentifiers(ctx: Context, request: Request): Promise<void> {
  const { id, store, results } = request;
  const { people, counts } = results.at(-1) ?? {};
  const versions = people && request.register?.hasNote ? await ctx.content.folders(rootOf(store, id)) : [];
  if (!people || versions.length === 0) return;
  const version = passCount(request);
  if (counts?.held && !versions.includes(seqKey(version))) {
    const effects = await pinnedJson<PersonEffect[]>(ctx, store, people);
    const sent = new Set(effects.flatMap(({ announcedAs = [] }) => announcedAs));
    const kept = [...(await keptIdentifiers(ctx, store, id))].filter(([handle]) => !sent.has(handle));
    await write(ctx, request, version, new Map(kept));
  }
  for (const old of versions) if (old < seqKey(version)) await ctx.content.purge(`${rootOf(store, id)}${old}/`);
}
