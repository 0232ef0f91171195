import type { Mutation } from "./load.ts";
import type { Schedule } from "./simulate.ts";
import type { PlotName } from "./stories/plots.ts";
import type { Theme } from "./stories/themes.ts";

/** The write deadline matters only to a write that lands late, which few schedules have by chance. */
const SLOW_SAVES: Partial<Schedule> = {
  kind: "race",
  style: "aws",
  size: "small",
  faults: [0, 1, 2, 3, 4, 5].map((number) => ({ kind: "slow-call", among: "saves", number })),
};

const LARGE_RACE: Partial<Schedule> = { kind: "race", size: "large", faults: [] };

const EVERYDAY: Partial<Schedule> = { kind: "everyday", style: "aws", size: "small", faults: [], twicePercent: 0 };

/** Some writes wait between their checks and their put, so that the calls of others overtake them. */
const STALLS: Partial<Schedule> = {
  ...EVERYDAY,
  faults: Array.from({ length: 15 }, (_, index) => ({ kind: "stall", among: "saves", number: 3 * index })),
};

/** A plain save and a conditional one race, and a cleanup packs them. */
const PACKED_RACE = {
  ...EVERYDAY,
  setup: ["put"],
  actors: [[{ name: "put", pause: 10 }], [{ name: "update", pause: 0 }], [{ name: "cleanup", pause: 300 }]],
} as Partial<Schedule>;

// A small store costs less to simulate, so only the safeguards of a large one are tried on that.
const STORY: Partial<Schedule> = { kind: "story", size: "small", faults: [], twicePercent: 0 };
const about = (...themes: Theme[]): Partial<Schedule> => ({ ...STORY, themes, plot: "none" }) as Partial<Schedule>;

const opening = (plot: PlotName): Partial<Schedule> => ({ ...STORY, themes: [], plot, steps: 10 }) as Partial<Schedule>;
const large = (focus: Partial<Schedule>): Partial<Schedule> => ({ ...focus, size: "large" });

/** Each with the mutation that cuts it out, the violation that must follow, and the schedules to try if not races. */
export const SAFEGUARDS: [string, Mutation, RegExp, Partial<Schedule>?][] = [
  [
    "the writer's second admit",
    {
      file: "lib/store/access/access.ts",
      find: "const admitted = await enterOpen(ctx, store, head).finally(() => finished);",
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
    { file: "lib/store/saves/lives.ts", find: "isTombstoned(handle) || ", replace: "" },
    /^(Permanent|Gone):/,
    opening("forgetAfterPass"),
  ],
  [
    "a salvage's tombstone check",
    { file: "lib/forget/planner/merge.ts", find: "!excluded.has(row) && ", replace: "" },
    /^(Permanent|Gone):/,
    about("copies"),
  ],
  [
    "the disposal of what an image lets go",
    { file: "lib/forget/disposal/purge.ts", find: "await ctx[bucket].erase(keys, options);", replace: "" },
    /^Gone: .* still holds/,
    LARGE_RACE,
  ],
  [
    "the search for objects that were put back",
    { file: "lib/storage/image/pool.ts", find: "!used.has(key)", replace: "false" },
    /^Gone:/,
    large(about("outages")),
  ],
  [
    "the search's care for the objects in use",
    { file: "lib/storage/image/pool.ts", find: "!used.has(key)", replace: "!key.includes(head.image.name)" },
    /^(Nothing lost|Fail closed|Never stuck):/,
  ],
  [
    "the removal of a forgotten id from its leaf",
    {
      file: "lib/forget/candidate/change-run.ts",
      find: 'pool.put("leaf", bytes)',
      replace: 'pool.put("leaf", Buffer.concat([bytes.subarray(0, -4), rows.names.toLines(), bytes.subarray(-4)]))',
    },
    /^Gone: .*catalog-\d+ still holds/,
    LARGE_RACE,
  ],
  [
    "the removal of a forgotten id from the keys above its leaf",
    {
      file: "lib/forget/candidate/change-run.ts",
      find: "...summary, retimed",
      replace: "...summary, first: span.first, retimed",
    },
    /^Gone: .*(tree-\d+|descriptor.json) still holds/,
    LARGE_RACE,
  ],
  [
    "the care for objects that another backup still uses",
    {
      file: "lib/forget/steps/retire-step.ts",
      find: "{ dead, kept }",
      replace: "{ dead, kept: [], isDoubtful: true }",
    },
    /^Nothing lost: image .* in backups needs/,
    large(opening("lossKeptInBackup")),
  ],
  [
    "the look for dependents in other runs",
    {
      file: "lib/storage/base/base-window.ts",
      find: "const kind = onlyLinks ? INDEX_KIND.link : INDEX_KIND.dependent;",
      replace: `const kind = onlyLinks ? INDEX_KIND.link : INDEX_KIND.dependent;
        const inRun = (run) => rows.filter((row) => (this.inventory.runOf(row) ?? run) === run);
        const queries = (run) => inRun(run).map((row) => ({ key: indexKey(kind, this.inventory.number(row, FIELD.handle)) }));
        return this.#query(queries).then((found) => this.#load(found));`,
    },
    /^Exact: .* which derives from its roots/,
    LARGE_RACE,
  ],
  [
    "the doubt about a backup from before a restore",
    {
      file: "lib/forget/planner/backup-cover.ts",
      find: "lineage !== window.descriptor.lineage || ",
      replace: "",
    },
    /^(Nothing lost|Gone|Honest):/,
    large(opening("packedLossKeptInBackup")),
  ],
  [
    "the comparison of a backup's own run with the store",
    {
      file: "lib/forget/planner/backup-cover.ts",
      find: "!(await window.ownersOf(own, rows)).includes(undefined)",
      replace: "true",
    },
    /^(Nothing lost|Gone|Honest):/,
    large(opening("lossKeptInBackup")),
  ],
  [
    "the reading of every survivor on request",
    { file: "lib/forget/planner/load-store.ts", find: 'verify === "all"', replace: "false" },
    /^Honest: .* unread/,
    large(about()),
  ],
  [
    "the hourly packing of recent writes",
    { file: "lib/store/access/long-tail.ts", find: "markCleanupDue(ctx, head.store).catch(logFailure),", replace: "" },
    /^Never stuck: .* not packed/,
    about(),
  ],
  [
    "the scheduled scrub",
    { file: "lib/app/schedule.ts", find: "  runDueScrubs,\n", replace: "" },
    /^Honest: the schedule left .* unread/,
    large(about("retention")),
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
    opening("salvageAfterForget"),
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
    { ...opening("manySaves"), style: "aws" },
  ],
  [
    "the mark on a value that a forgotten one replaced",
    { file: "lib/store/access/current.ts", find: "isTombstoned(supersededHandle(handles, entry))", replace: "false" },
    /^Exact: .* must have none/,
    opening("manySaves"),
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
  [
    "the attributions among inherited people",
    { file: "lib/store/people/people-behind.ts", find: "dependenciesOf(image, attributions)", replace: "[]" },
    /^(Exact|Honest): .*(lacks a person|about nobody)/,
  ],
  [
    "a search's undoing of escapes",
    {
      file: "lib/features/search/text/term-finder.ts",
      find: "escapeLevels(surroundings)",
      replace: "[]",
    },
    /^Honest: a search/,
    about("search"),
  ],
  [
    "the deletion of a search's terms",
    { file: "lib/forget/steps/search-steps.ts", find: "await ctx.hooks.searching.discard(ctx, request);", replace: "" },
    /^Gone: notes/,
    about("search"),
  ],
  [
    "the record of a removed artifact's inputs",
    { file: "lib/forget/candidate/surviving-inputs.ts", find: "rows.push(row, input);", replace: "{}" },
    /^Honest: .* leaves to rebuild/,
    about("search"),
  ],
  [
    "the search for a prefix in a large store",
    { file: "lib/forget/planner/prefix-roots.ts", find: "Number(isWorthReading(stretch))", replace: "0" },
    /^(Exact|Honest):/,
    large(about()),
  ],
  [
    "a listing's care for a forgotten latest revision",
    { file: "lib/store/reads/list.ts", find: " || isSuperseded(last)", replace: "" },
    /^Exact: the listing/,
    opening("manySaves"),
  ],
  [
    "the storage's choice between two conditional saves",
    {
      file: "lib/store/saves/conditional.ts",
      find: "winner?.position?.writer === position.writer ? key : undefined",
      replace: "key",
    },
    /^Exact: no order of the calls/,
    STALLS,
  ],
  [
    "a conditional save's place before a racing plain one",
    {
      file: "lib/storage/catalog/save-order.ts",
      find: "position ?? { savedAt, digest, depth: 0 }",
      replace: "({ savedAt, digest, depth: 0 })",
    },
    /^Exact: no order of the calls/,
    STALLS,
  ],
  [
    "a delete's hold on the saves that it overtakes",
    { file: "lib/forget/deletes/delete.ts", find: "through: through.get(name),", replace: "" },
    /^Exact: no order of the calls/,
    STALLS,
  ],
  [
    "the order of conditional saves once they are packed",
    { file: "lib/storage/catalog/inventory.ts", find: "of this.tail.conditionalIds", replace: "of []" },
    /^Exact: no order of the calls/,
    PACKED_RACE,
  ],
  [
    "a save's look for its earlier try",
    {
      file: "lib/store/saves/save.ts",
      find: "(earlier && (await landedSaves(image, this.#items, earlier, this.#writer))) ?? ",
      replace: "",
    },
    /^(Exact|Permanent):/,
    EVERYDAY,
  ],
  [
    "a delete's look for its earlier answer",
    { file: "lib/forget/deletes/delete.ts", find: "await memo?.recall<Intent>()", replace: "undefined" },
    /^(Exact|Nothing lost):/,
    EVERYDAY,
  ],
  [
    "a followed tail's note of its own writes",
    { file: "lib/storage/image/write-tail.ts", find: "known?.add(", replace: "void (" },
    /^(Exact|Permanent|Nothing lost):/,
    { ...EVERYDAY, style: "local" },
  ],
  [
    "the new life of deleted content",
    { file: "lib/store/saves/lives.ts", find: " || marked.has(handle)", replace: "" },
    /^Permanent:/,
    EVERYDAY,
  ],
  [
    "the journal's record of what is deleted",
    { file: "lib/forget/steps/retire-step.ts", find: "    deleted,\n    lastPurge,", replace: "lastPurge," },
    /^Permanent:/,
    about("everyday"),
  ],
  [
    "a delete's care for holds",
    { file: "lib/forget/deletes/reach.ts", find: "heldBy(row) !== undefined", replace: "false" },
    /^Exact: a delete must end in needs_request/,
    about("everyday", "holds"),
  ],
  [
    "a pass's care for holds",
    { file: "lib/store/reads/deleted-rows.ts", find: "isHeld(row) || ", replace: "" },
    /^(Exact|Honest):/,
    about("everyday", "holds"),
  ],
  [
    "a pass's care for what has come to depend on a deleted item",
    { file: "lib/store/reads/deleted-rows.ts", find: "!needed.has(row)", replace: "true" },
    /^Exact:/,
    STALLS,
  ],
  [
    "the renewal of backups after a pass",
    {
      file: "lib/forget/steps/dispose-step.ts",
      find: " || !result || ",
      replace: ' || request.requestedBy === "policy:deletes" || !result || ',
    },
    /^Gone: .* still holds/,
    EVERYDAY,
  ],
  [
    "the bar on deleted content that a Forget has named",
    {
      file: "lib/forget/planner/blueprint.ts",
      find: "this.causes.upgrades(roots.objects, roots.names)",
      replace: "[]",
    },
    /^Permanent: a save/,
    opening("forgetAfterPass"),
  ],
  [
    "a new generation for an erasure that finds nobody",
    {
      file: "lib/forget/planner/erased-people.ts",
      find: "return announcementsOf(blueprint, claim).announced.length > 0;",
      replace: "return false;",
    },
    /generation/,
    about("restoreJobs"),
  ],
  [
    "a hold's cover for someone whom only other systems have",
    { file: "lib/forget/planner/erased-people.ts", find: " || !blueprint.hasOutside", replace: " || true" },
    /held/,
    opening("strangerUnderHold"),
  ],
  [
    "the wait for a deferred destination",
    { file: "lib/features/outside/reports.ts", find: "return pages === 0 ||", replace: "return true ||" },
    /^(Gone|Honest):/,
    about("restoreJobs"),
  ],
];
