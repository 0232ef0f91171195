import type { Mutation } from "./load.ts";
import type { Schedule } from "./simulate.ts";
import type { PlotName } from "./stories/plots.ts";
import type { Theme } from "./stories/themes.ts";

/** The write deadline matters only to a write that lands late, which few schedules have by chance. */
const SLOW_SAVES: Partial<Schedule> = {
  kind: "race",
  style: "aws",
  faults: [0, 1, 2, 3, 4, 5].map((number) => ({ kind: "slow-call", among: "saves", number })),
};

const about = (...themes: Theme[]): Partial<Schedule> => ({ kind: "story", themes, plot: "none" });

const opening = (plot: PlotName): Partial<Schedule> => ({ kind: "story", themes: [], plot, steps: 12 });

/** Each with the mutation that cuts it out, the violation that must follow, and the schedules to try if not races. */
export const SAFEGUARDS: [string, Mutation, RegExp, Partial<Schedule>?][] = [
  [
    "the writer's second admit",
    {
      file: "lib/store/access/access.ts",
      find: "const admitted = await enterOpen(ctx, store);",
      replace: "const admitted = head;",
    },
    /^Nothing lost:/,
  ],
  [
    "the witness comparison",
    {
      file: "lib/storage/journal/journal.ts",
      find: "vouched === head.text && following === undefined",
      replace: "true",
    },
    /^(Permanent|Fail closed):/,
  ],
  [
    "a save's tombstone check",
    { file: "lib/store/saves/check-saves.ts", find: 'isTombstoned(handles("object", save.digest))', replace: "false" },
    /^(Permanent|Gone):/,
  ],
  [
    "a salvage's tombstone check",
    { file: "lib/forget/planner/merge.ts", find: "!excluded.has(row) && ", replace: "" },
    /^(Permanent|Gone):/,
    about("copies"),
  ],
  [
    "the disposal of dead packs",
    { file: "lib/storage/image/pool.ts", find: "!live.has(key)", replace: "false" },
    /^Gone:/,
  ],
  [
    "the list of live packs",
    { file: "lib/storage/image/pool.ts", find: "!live.has(key)", replace: "!key.includes(head.image.name)" },
    /^(Nothing lost|Fail closed|Never stuck):/,
  ],
  [
    "the wait for the write deadline",
    {
      file: "lib/forget/disposal/purge.ts",
      find: "at + ctx.tuning.writeMilliseconds + SKEW_MILLISECONDS",
      replace: "at",
    },
    /^Gone:/,
    SLOW_SAVES,
  ],
  [
    "a later pass's limit to what was held back",
    {
      file: "lib/forget/planner/claim.ts",
      find: "inventory.rowsOf([...withMerged, ...barredBy(inventory, roots)])",
      replace: "startOf(inventory, roots, seen).rows",
    },
    /^Exact: .* no approval reaches it/,
    about("holds"),
  ],
  [
    "a restore's care for what derives from damage",
    {
      file: "lib/forget/planner/blueprint.ts",
      find: 'of this.losses.discarded) if (inventory.kind(row) === "lost")',
      replace: "of [...this.losses.discarded, ...inventory.cascade(this.losses.stubbed).keys()])",
    },
    /^Nothing lost: .* is not listed/,
    about("damage"),
  ],
  [
    "the use of a Forget's roots on older copies",
    { file: "lib/forget/planner/screen-copy.ts", find: "bringsMore ? await forgets() : []", replace: "[]" },
    /^Permanent: .* is back in the store/,
    about("damage", "people"),
  ],
  [
    "the recovery of requests from the witness",
    { file: "lib/forget/requests/reconcile.ts", find: "[...versions].filter(isBehind)", replace: "[]" },
    /^Nothing lost: .* was held, and the register has lost it/,
    about("outages", "holds"),
  ],
  [
    "a bundle's save times",
    { file: "lib/features/transfer/copy-notes.ts", find: '!("objects" in mark)', replace: "false" },
    /^Exact: .* has a new save time/,
    about("damage"),
  ],
  [
    "a save's place after those that a faster clock dated",
    { file: "lib/storage/catalog/save-order.ts", find: "if (clock > newest) return", replace: "if (true) return" },
    /^Exact: .* has the value \w+, and must have revision/,
    about("outages"),
  ],
  [
    "the mark on a value that a forgotten one replaced",
    { file: "lib/store/reads/list.ts", find: "!isTombstoned(supersededHandle(handles, newest))", replace: "true" },
    /^Exact: .* must have none/,
    about(),
  ],
  [
    "the use of merges on an older copy",
    {
      file: "lib/forget/planner/screen-copy.ts",
      find: "linkPeople(copy, live.people);",
      replace: "linkPeople(copy, { ...live.people, merges: copy.people.merges });",
    },
    /^(Exact|Permanent|Honest):/,
    opening("mergeThenLoss"),
  ],
  [
    "the use of unaliases on an older copy",
    {
      file: "lib/forget/planner/screen-copy.ts",
      find: "linkPeople(copy, live.people);",
      replace: "linkPeople(copy, { ...live.people, unaliases: copy.people.unaliases });",
    },
    /^(Exact|Permanent|Honest|Nothing lost):/,
    opening("unaliasThenLoss"),
  ],
  [
    "the new approval for a merge that widens a request",
    {
      file: "lib/forget/planner/effect.ts",
      find: "isMerged || (isPersonRow(graph, row) && (people.length > 0 || reach.get(row) !== ROOT))",
      replace: "false",
    },
    /^Exact: .* removed more than was approved/,
    opening("changeWhileHeld"),
  ],
  [
    "a request's tie to the people whom its approver saw",
    { file: "lib/forget/planner/people-roots.ts", find: "shown.length > 0 ?", replace: "false ?" },
    /^(Exact|Honest):/,
    opening("changeWhileHeld"),
  ],
  [
    "a hold's tie to the person on whom it was placed",
    {
      file: "lib/forget/planner/held-rows.ts",
      find: "if (people) return rowsOfPeople(inventory, people);",
      replace: "if (people) return personRows(inventory, [name]);",
    },
    /^(Exact|Honest):/,
    opening("changeWhileHeld"),
  ],
  [
    "an access request's tie to the person who asked",
    {
      file: "lib/features/access-requests/scope.ts",
      find: "const bound = register?.askers ?? [];",
      replace: "const bound = [];",
    },
    /^(Honest|Never stuck): (the export|answerAccess)/,
    opening("changeWhileAsking"),
  ],
  [
    "the follow-up of an erasure that missed someone",
    { file: "lib/features/people/admit.ts", find: "await followUp(image, misses)", replace: "[]" },
    /^Honest: a link gives followUps/,
    about("people"),
  ],
  [
    "the rule that only naming a person bars them",
    {
      file: "lib/forget/planner/people-tombstones.ts",
      find: 'named.has(row) === (kind === "erased")',
      replace: 'kind === "erased"',
    },
    /^(Honest: the standing|Never stuck: .* subject_erased)/,
    about("people"),
  ],
  [
    "an attribution's link to its person",
    { file: "lib/store/person-records/links.ts", find: "addNeeds(inventory, target, people)", replace: "{}" },
    /^(Exact|Honest):/,
    about("changes"),
  ],
];
