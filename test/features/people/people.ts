import { addAliases } from "../../../lib/features/people/admit.ts";
import { entryOf, lookUpPerson } from "../../../lib/features/register/entries.ts";
import { fileRequest } from "../../../lib/features/register/file-request.ts";
import { listRevisions } from "../../../lib/store/reads/list.ts";
import { saveMany } from "../../../lib/store/saves/save.ts";
import { installation } from "../../support/installation.ts";

export const ADA = "ada@example.org";
export const BOB = "bob@example.org";

/** The person behind each identifier, who is created if new. */
export const aboutReferences = (ctx, store: string, people: string[]) =>
  Promise.all(people.map((who) => addAliases(ctx, store, who, []).then(({ person }) => person)));

/** An installation with shorthands for people in the store "s". */
export async function peopleWorld(overrides?: Parameters<typeof installation>[0]) {
  const world = await installation(overrides);
  const { ctx, rested, approveShown } = world;
  const ask = async (subjects: string[], filing = {}) =>
    rested(await fileRequest(ctx, "s", { subjects }, "requester", filing));
  return {
    ...world,
    ask,
    async put(id: string, about: string[], ...dependencies) {
      const items = [{ id, payload: `text of ${id}`, about, dependencies }];
      return (await saveMany(ctx, "s", items))[0];
    },
    async erase(subjects: string[], filing = {}) {
      const request = await ask(subjects, filing);
      return request.status === "awaiting" ? rested(await approveShown(request, "cascade")) : request;
    },
    /** The ids that are left, without the product's own. */
    async ids() {
      return (await listRevisions(ctx, "s")).items.map(({ id }) => id).filter((id) => !id.startsWith("forgetgate/"));
    },
    status: async (who: string) => (await lookUpPerson(ctx, "s", who)).status,
    outcomes: async (request) => (await entryOf(ctx, request)).people.map(({ outcome }) => outcome),
  };
}
