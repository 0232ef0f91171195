import pMap from "p-map";
import type { PersonEffect } from "../../forget/requests/person-outcome.ts";
import type { Request } from "../../forget/requests/request.ts";
import type { IndexedParts } from "../../forget/requests/request-rows.ts";
import type { StoredRoots } from "../../forget/requests/roots.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { PARTITIONS } from "../../kernel/ports/partitions.ts";
import type { Handle } from "../../storage/journal/handles.ts";
import { pinnedJson } from "../../storage/journal/pins.ts";
import { recordsOfNamedPeople } from "./named-people.ts";

/** A ticket, an identifier or a person's record that a request names. `position` is the person's place among its subjects. */
interface Mention {
  readonly handle: Handle;
  readonly position?: number | undefined;
}

async function addMentions(ctx: Context, { id, store }: Request, mentions: readonly Mention[]): Promise<void> {
  const put = ({ handle, position }: Mention): Promise<boolean> =>
    ctx.work.put({
      partition: PARTITIONS.register(store),
      key: `${handle}#${id}`,
      value: JSON.stringify({ position }),
    });
  await pMap(mentions, put, { concurrency: 64 });
}

async function namedBy(ctx: Context, { store, roots, register }: Request): Promise<Mention[]> {
  if (!register || roots === undefined) return [];
  const { subjects = [] } = await pinnedJson<StoredRoots>(ctx, store, roots);
  const people = subjects.map((handle, position) => ({ handle, position }));
  return register.ticket ? [...people, { handle: register.ticket }] : people;
}

async function recordsNamedBy(ctx: Context, request: Request): Promise<Mention[]> {
  const people = await recordsOfNamedPeople(ctx, request);
  return people.flatMap((records, position) => records.map((handle) => ({ handle, position })));
}

async function takenBy(ctx: Context, { store, results }: Request): Promise<Mention[]> {
  const passes = await pMap(results, ({ people }) => (people ? pinnedJson<PersonEffect[]>(ctx, store, people) : []));
  return passes.flatMap((people) =>
    people.flatMap(({ aliases, records = [] }, position) =>
      [...aliases, ...records].map((handle) => ({ handle, position })),
    ),
  );
}

/** Lets a request be found by the ticket and people that it names, or by the aliases and records that it took. */
export async function indexRequest(ctx: Context, request: Request, { named, aliases }: IndexedParts): Promise<void> {
  // An access request that found nobody at first gets its asker only when it is answered.
  if (named || request.kind === "access") await addMentions(ctx, request, await recordsNamedBy(ctx, request));
  if (named) await addMentions(ctx, request, await namedBy(ctx, request));
  if (aliases) await addMentions(ctx, request, await takenBy(ctx, request));
}

/** The requests that name a handle, newest first. */
export async function mentionsOf(
  ctx: Context,
  store: string,
  handle: Handle,
): Promise<{ request: string; position?: number }[]> {
  const rows = await ctx.work.query(PARTITIONS.register(store), {
    from: `${handle}#`,
    to: `${handle}$`,
    descending: true,
  });
  return rows.map(({ key, value }) => ({ request: key.slice(handle.length + 1), ...JSON.parse(value) }));
}
