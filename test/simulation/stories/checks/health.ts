import { imagesRoot } from "../../../../lib/storage/layout.ts";
import { checkSays } from "../../violation.ts";
import { STORE, type World } from "../../world/world.ts";
import { type Fact, isRecordGone } from "../model/facts.ts";
import { intakeOf } from "../model/intake.ts";
import type { Model } from "../model/model.ts";
import type { Story } from "../story.ts";
import { isLate, isOverdue } from "./requests.ts";

const codesIn = (conditions: Record<string, unknown>): string[] =>
  Object.keys(conditions)
    .filter((code) => conditions[code])
    .sort();

/** What the store has lost, and a managed backup can bring back. */
const onlyInBackups = (model: Model): Fact[] =>
  model.backups.flatMap((backup) => {
    const { added, found } = intakeOf(model, backup);
    return [...added, ...found].filter((fact) => !backup.stubs.includes(fact));
  });

/** A fault just after an abort can leave a candidate, which holds only survivors. */
async function hasLeftCandidate({ storage, head, disturbances }: World): Promise<boolean> {
  const names = await storage.content.folders(imagesRoot(STORE));
  return disturbances > 0 && !head.attempt && (head.dead.length > 0 || names.some((name) => name !== head.image.name));
}

/** The doctor reads no payload, so it knows of a changed byte only once a deep check has found it. */
export async function checkDoctor(story: Story, { isAfterDeepCheck = true } = {}): Promise<void> {
  const { model, store, world } = story;
  const isUntidy = await hasLeftCandidate(world);
  const { findings } = await store.doctor();
  world.count("compared: doctor");
  const has = (kind: Fact["damage"]) => model.live(({ damage }) => damage === kind).length > 0;
  const damage = {
    content_lost:
      model.isContentLost ||
      has("deleted") ||
      model.live(isRecordGone).some((fact) => !onlyInBackups(model).includes(fact)),
    content_changed:
      (has("changed") && isAfterDeepCheck) ||
      model.live(({ damage, wasScrubbed }) => damage === "deleted" && wasScrubbed).length > 0,
    writes_lost: !model.isContentLost && onlyInBackups(model).length > 0,
    backup_lost: model.areBackupsLost,
  };
  const codes = codesIn({
    ...damage,
    dead_copies: isUntidy,
    deleted_stored: model.facts.some(({ deleted }) => deleted === "journaled"),
    known_losses: has("stub"),
    request_blocked: story.forgetsThatAre("blocked", "disposing").length > 0,
    request_overdue:
      model.forgets.some((forget) => isOverdue(story, forget)) ||
      model.accesses.some((access) => !access.answer && isLate(story, access)),
  });
  const said = {
    codes: [...new Set(findings.map(({ code }) => code))].sort(),
    isDamaged: findings.some(({ severity }) => severity === "damaged"),
  };
  checkSays("the doctor", said, { codes, isDamaged: codesIn(damage).length > 0 });
  await checkAttention(story, codes);
}

/** The list across stores shows all that the doctor has just found, and what the model knows besides. */
async function checkAttention(story: Story, codes: readonly string[]): Promise<void> {
  const { model, client, world } = story;
  const found = (...wanted: string[]) => wanted.some((code) => codes.includes(code));
  const needs = (await client.attention()).stores.find(({ store }) => store === STORE)?.needs ?? [];
  world.count("compared: what needs attention");
  const kinds = needs.map(({ kind }) => (kind === "closed" ? "closing" : kind)).sort();
  const expected = codesIn({
    lost: found("content_lost", "content_changed", "writes_lost"),
    damaged: found("backup_lost"),
    "known-losses": found("known_losses"),
    overdue: found("request_overdue"),
    blocked: found("request_blocked"),
    waiting: story.forgetsThatAre("awaiting").length > 0 || model.accesses.some(({ answer }) => !answer),
    held: story.forgetsThatAre("held").length > 0,
    closing: model.retention.closesAt !== undefined,
  });
  checkSays("what needs attention", { kinds }, { kinds: expected });
}

export async function checkDamageReport({ model, store }: Story): Promise<void> {
  const { intact, damage, losses } = await store.check({ deep: true });
  if (model.hasLoss) return checkSays("a deep check", { intact }, { intact: false });
  const damaged = [...model.live((fact) => fact.damage && fact.damage !== "stub"), ...onlyInBackups(model)];
  const named = (items: readonly { digest?: string }[]) => [...new Set(items.map(({ digest }) => digest))].sort();
  checkSays(
    "a deep check",
    { intact, damage: named(damage), losses: named(losses) },
    {
      intact: damaged.length === 0,
      damage: named(damaged),
      losses: named(model.live((fact) => fact.damage === "stub")),
    },
  );
}

/** A scrub reads all that the store and its backups have sealed, and fails only if some of that is damaged. */
export async function checkScrub({ model, store, world, now }: Story): Promise<void> {
  const isSealed = ({ harmedKeys = [] }: Fact) => harmedKeys.some((key) => world.layout.isLive(key));
  const found = model.live(({ damage }) => damage && damage !== "stub").filter(isSealed);
  const isSound = found.length === 0;
  for (const fact of found) fact.wasScrubbed = true;
  checkSays("a scrub", await store.scrub(), { passed: isSound });
  world.count(`compared: scrub that ${isSound ? "passes" : "fails"}`);
  if (isSound) world.layout.checkReadSince(now, "a scrub");
}
