import type { Inferred } from "../../kernel/common/inferred.ts";
import { conflict, invalid } from "../../kernel/errors/errors.ts";
import type { Context } from "../../kernel/ports/context.ts";
import { enter } from "../../storage/journal/gate.ts";
import { ensureStore } from "../../store/access/stores.ts";
import { assertQueueGranted } from "./channel.ts";
import { type OutsideCopy, recordOutsideCopy } from "./copies.ts";
import {
  type Destination,
  deleteUrl,
  getDestination,
  listDestinations,
  registrationsOf,
  removalsOf,
  secretOf,
  setUrl,
} from "./destinations.ts";
import { Progress } from "./progress.ts";
import { removalsUnderWay } from "./record-copy.ts";
import { earliest, positionOf } from "./removals.ts";
import type * as schemas from "./schemas.ts";
import { retryWaitingRequests } from "./waiting.ts";

const NAME = /^[a-z][a-z0-9-]{0,39}$/;
const MAX_DESTINATIONS = 20;

export interface DestinationInput extends Inferred<typeof schemas.destinationInput> {
  readonly by: string;
}

function kindOf({ url, queue }: DestinationInput): Destination["kind"] {
  if (queue !== undefined) return "queue";
  return url === undefined ? "manual" : "webhook";
}

function checkInput(input: DestinationInput): void {
  if (!NAME.test(input.name)) {
    throw invalid(
      "invalid_name",
      "A destination's name is a letter and up to 39 more letters, digits and hyphens, in lower case.",
    );
  }
  const kind = kindOf(input);
  if (kind === "manual" && (input.deferred || input.identifiers)) {
    throw invalid(
      "invalid_input",
      "A destination with no URL or queue takes no calls, so it cannot be deferred or get identifiers.",
    );
  }
  if (kind === "queue" && input.url !== undefined)
    throw invalid("invalid_input", "Give a URL or a queue, and not both.");
  if (kind === "queue" && input.deferred === false) {
    throw invalid(
      "invalid_input",
      "A message in a queue is no acknowledgement, so such a destination is always deferred.",
    );
  }
}

async function register(ctx: Context, store: string, input: DestinationInput): Promise<Destination> {
  const { name, queue, by } = input;
  const head = await ensureStore(ctx, store);
  const registrations = registrationsOf(ctx, store);
  // Read first, so that two callers who add one name arrive at one id.
  const earlier = (await registrations.ids()).filter((id) => id.startsWith(`${name}.`));
  const current = await listDestinations(ctx, store);
  const existing = current.find((destination) => destination.name === name);
  if (existing) return existing;
  if (current.length >= MAX_DESTINATIONS) {
    throw invalid("limit", `A store can have at most ${MAX_DESTINATIONS} destinations.`);
  }
  const id = `${name}.${earlier.length + 1}`;
  const kind = kindOf(input);
  const deferred = input.deferred || kind === "queue" || undefined;
  const options = { queue, deferred, identifiers: input.identifiers || undefined };
  return registrations.add(id, { id, store, name, kind, ...options, ...positionOf(head), by, at: ctx.clock.now() });
}

/** Adding a name again changes its URL, and keeps its secret and whatever it has yet to be told. */
export async function addDestination(
  ctx: Context,
  store: string,
  input: DestinationInput,
): Promise<Destination & { readonly secret?: string }> {
  checkInput(input);
  if (input.queue !== undefined) assertQueueGranted(ctx, store, input.queue);
  const { checkDestinationUrl } = await import("./destination-url.ts");
  const url = input.url === undefined ? undefined : checkDestinationUrl(input.url, ctx.allowsLoopbackDestinations);
  const destination = await register(ctx, store, input);
  if (destination.kind !== kindOf(input)) {
    throw conflict("destination_exists", `${input.name} is a ${destination.kind} destination. Remove it first.`);
  }
  for (const option of ["queue", "deferred", "identifiers"] as const) {
    if (input[option] === undefined || input[option] === (destination[option] ?? false)) continue;
    throw conflict("destination_exists", `${input.name} was added with another value of "${option}". Remove it first.`);
  }
  if (destination.kind === "manual") return destination;
  if (url) await setUrl(ctx, destination, url);
  await retryWaitingRequests(ctx, store);
  return { ...destination, secret: await secretOf(ctx, destination) };
}

/** Removes a destination. It still has its data, so it is recorded as an outside copy that later receipts list. */
export async function removeDestination(ctx: Context, store: string, name: string, by: string): Promise<OutsideCopy> {
  const head = await enter(ctx, store);
  const destination = await getDestination(ctx, store, name);
  const { id, kind } = destination;
  // A manual one gets its task only when a request finishes, so the Forgets under way have not reached it.
  const { generation } =
    kind === "manual"
      ? earliest(head, await removalsUnderWay(ctx, store))
      : (await Progress.of(ctx, destination)).acknowledged;
  const input = { kind: "destination", generation, by, destination: name } as const;
  const copy = await recordOutsideCopy(ctx, store, input, `removed-${id.replace(".", "-")}`);
  await deleteUrl(ctx, destination);
  await removalsOf(ctx, store).add(id, { by, at: ctx.clock.now() });
  await retryWaitingRequests(ctx, store);
  return copy;
}
