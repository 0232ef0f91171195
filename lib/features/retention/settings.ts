import type { Inferred } from "../../kernel/common/inferred.ts";
import { HOUR } from "../../kernel/common/time.ts";
import { conflict } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { raiseFlag } from "../../storage/attention-flags.ts";
import { unlessDamaged } from "../../storage/catalog/entry.ts";
import type { JournalEntry } from "../../storage/journal/entry.ts";
import { enter } from "../../storage/journal/gate.ts";
import { type Handles, handlesFor } from "../../storage/journal/handles.ts";
import { append } from "../../storage/journal/journal.ts";
import { pinJson } from "../../storage/journal/pins.ts";
import { reading } from "../../store/access/access.ts";
import { listDocuments } from "../evidence/listing.ts";
import { applyChanges, type PolicyChanges, shortens } from "./changes.ts";
import { differences } from "./differences.ts";
import { withdrawRequests } from "./expire.ts";
import { readLabels, saveLabels } from "./labels.ts";
import { outlookOf } from "./outlook.ts";
import {
  closureDeadline,
  NO_POLICY,
  POLICY_FORMAT,
  type Policy,
  type PolicyInForce,
  type PolicyVersion,
  policyOf,
  prefixHandle,
  succeeding,
  versionsOf,
} from "./policy.ts";
import type * as schemas from "./schemas.ts";
import { surveyRetention } from "./survey.ts";
import { enroll, visitSoon } from "./visits.ts";

export type Settings = Inferred<typeof schemas.settings>;

export type SettingsChange = Inferred<typeof schemas.settingsChange>;

export type ChangeResult = Inferred<typeof schemas.changeResult>;

/** Leaves out what follows from the history. */
const asStored = ({ graceFrom: _graceFrom, ...policy }: PolicyInForce): Policy => policy;

function settingsOf(policy: PolicyInForce, labels: ReadonlyMap<string, string>): Settings {
  return {
    ...asStored(policy),
    prefixes: policy.prefixes.map(({ handle, period }) => ({ prefix: labels.get(handle), period })),
    downloadUntil: policy.closedAt === undefined ? undefined : closureDeadline(policy),
  };
}

function labelsFor(ctx: Context, store: string, policies: readonly Policy[]): Promise<Map<string, string>> {
  const handles = policies.flatMap(({ prefixes }) => prefixes.map(({ handle }) => handle));
  return reading(ctx, store, (image) => readLabels(image, handles));
}

export async function getSettings(ctx: Context, store: string): Promise<Settings> {
  const policy = await policyOf(ctx, await enter(ctx, store));
  return settingsOf(policy, await labelsFor(ctx, store, [policy]));
}

/** The changes up to a journal entry, newest first: who made each, when, and what it changed. */
export async function changesUpTo(ctx: Context, entry: JournalEntry, limit: number): Promise<SettingsChange[]> {
  const versions = await versionsOf(ctx, entry, limit + 1);
  const policies = versions.map(({ policy }) => policy);
  // The history lies in the witness, and must be readable while the content is not.
  const labels = (await unlessDamaged(labelsFor(ctx, entry.store, policies))) ?? new Map<string, string>();
  return versions.slice(0, limit).map(({ by, at, policy }, index) => ({
    by,
    at,
    settings: settingsOf(policy, labels),
    changed: differences(policies[index + 1] ?? NO_POLICY, policy, labels),
  }));
}

/** The audit trail. */
export async function settingsHistory(ctx: Context, store: string, limit: number): Promise<SettingsChange[]> {
  return changesUpTo(ctx, await enter(ctx, store), limit);
}

/** Proves that this very change was previewed at `time`, against these settings. */
const confirmationOf = (handles: Handles, head: JournalEntry, policy: Policy, time: number): string =>
  `${time}.${handles("retention-preview", JSON.stringify([time, head.retention, policy]))}`;

const staleConfirmation = (): Error =>
  conflict(
    "stale_confirmation",
    "The preview is over an hour old, or is not of this change to these settings. Preview it again.",
  );

async function commit(ctx: Context, { store, retention }: JournalEntry, policy: Policy, by: string): Promise<void> {
  const version: PolicyVersion = {
    format: POLICY_FORMAT,
    policy,
    by,
    at: Math.floor(ctx.clock.now()),
    previous: retention,
  };
  const pin = await pinJson(ctx, store, version);
  await enroll(ctx, store);
  if (policy.closedAt !== undefined) await raiseFlag(ctx, store, "closure");
  // Before, in case of a crash, and after, in case a sweep came in between.
  await visitSoon(ctx, store);
  await append(ctx, store, (head) => {
    if (head.retention === pin) return undefined;
    if (head.retention !== retention)
      throw conflict("settings_changed", "Someone else has just changed these settings.");
    return { kind: "retention", retention: pin };
  });
  ctx.log("retention_changed", { store, by });
  await withdrawRequests(ctx, store);
  await visitSoon(ctx, store);
}

interface ChangeOptions {
  readonly by: string;
  readonly confirmation?: string | undefined;
  /** Previews any change. */
  readonly dryRun?: boolean | undefined;
}

/** A change that lets anything go sooner is only previewed, until it comes again with the preview's confirmation. */
export async function changeSettings(
  ctx: Context,
  store: string,
  changes: PolicyChanges,
  { by, confirmation, dryRun }: ChangeOptions,
): Promise<ChangeResult> {
  const [head, handles] = await Promise.all([enter(ctx, store), handlesFor(ctx, store)]);
  const before = await policyOf(ctx, head);
  const after = applyChanges(handles, before, changes);
  if (after.demo && !before.demo && (await listDocuments(ctx, store, { limit: 1 })).items.length > 0) {
    throw conflict(
      "not_empty",
      `Store ${store} has documents, which are owed a year. Only one without can become a demo.`,
    );
  }
  const now = Math.floor(ctx.clock.now());
  const inForce = succeeding(before, after, now);
  const labels = await labelsFor(ctx, store, [after]);
  const known = new Set(labels.values());
  for (const { prefix } of changes.prefixes ?? []) labels.set(prefixHandle(handles, prefix), prefix);
  const isSooner = shortens(handles, before, inForce, changes);
  if (dryRun || (isSooner && confirmation === undefined)) {
    return {
      applied: false,
      sooner: isSooner,
      changed: differences(before, inForce, labels),
      outlook: outlookOf(await surveyRetention(ctx, store, inForce, now)),
      settings: settingsOf(inForce, labels),
      confirmation: confirmationOf(handles, head, after, now),
    };
  }
  if (isSooner && confirmation !== undefined) {
    const time = Number.parseInt(confirmation, 10);
    if (confirmation !== confirmationOf(handles, head, after, time) || now - time > HOUR) throw staleConfirmation();
  }
  const fresh = (changes.prefixes ?? []).filter(({ prefix, period }) => period !== null && !known.has(prefix));
  await saveLabels(
    ctx,
    store,
    handles,
    fresh.map(({ prefix }) => prefix),
  );
  if (JSON.stringify(after) !== JSON.stringify(asStored(before))) await commit(ctx, head, after, by);
  return { applied: true, changed: differences(before, inForce, labels), settings: await getSettings(ctx, store) };
}
