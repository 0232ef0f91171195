import { collect } from "../../../../lib/client/calls/pages.ts";
import { allPages } from "../../../../lib/kernel/common/all-pages.ts";
import { check } from "../../violation.ts";
import { STORE } from "../../world/world.ts";
import { isData, somePrefixOf } from "../operations/saving.ts";
import type { Story } from "../story.ts";

/** A listing with options is a part of the plain one, which `checkRevisions` has compared with the model. */
export async function checkListings(story: Story): Promise<void> {
  const { model, client, store } = story;
  const prefix = somePrefixOf(story, story.pick(model.facts.filter(isData)).name);
  // Every id with the prefix holds its end.
  const contains = story.pick([undefined, [...prefix].slice(-2).join("").toUpperCase()]);
  const internal = story.oneIn(2);
  const query = { prefix, contains, internal, latest: story.oneIn(2), reverse: story.oneIn(2) };
  const matching = (await client.call("listRevisions", { store: STORE })).items.filter(
    ({ id }) => id.startsWith(prefix) && (internal || !id.startsWith("forgetgate/")),
  );
  const wanted = matching.filter(({ id, revision }) => !query.latest || model.latest(id)?.digest === revision);
  if (query.reverse) wanted.reverse();
  const limit = story.pick([1, 2, 3]);
  const compare = (listed: unknown[], expected: unknown[]) => {
    const [said, owed] = [listed, expected].map((items) => JSON.stringify(items));
    check(said === owed, "Exact", `the listing ${JSON.stringify(query)} gives ${said}, and must give ${owed}`);
  };
  compare(await collect(store.list({ ...query, limit })), wanted.slice(0, limit));
  const pages = allPages((after) => client.call("listRevisions", { store: STORE, ...query, limit, after }));
  compare(await collect(pages), wanted);
  const { ids, revisions } = await store.count({ prefix, contains, internal });
  compare([ids, revisions], [new Set(matching.map(({ id }) => id)).size, matching.length]);
}
