import pMap from "p-map";
import type { Context } from "../core/context.ts";
import { sha256 } from "../core/digest.ts";
import type { Image } from "../journal/entry.ts";
import { pin, pinJson } from "../journal/pins.ts";
import { addTombstones } from "../journal/tombstones.ts";
import { packRemovedKeys } from "../outside/removed-keys.ts";
import type { Result } from "../requests/request.ts";
import type { Blueprint } from "./blueprint.ts";
import type { Sealed } from "./candidate.ts";
import type { Claim } from "./claim.ts";
import { tombstonesFor } from "./effect.ts";
import { resultOf } from "./pass-result.ts";

/** Pins the tombstones and each request's result. They count only once `retire` names them. */
export async function conclude(ctx: Context, blueprint: Blueprint, image: Image): Promise<Sealed> {
  const { head, inventory, claims } = blueprint;
  const forgets = claims.some(({ effect }) => effect.removed.size > 0);
  const generation = head.generation + (forgets ? 1 : 0);
  const { name, descriptor, objects, bytes } = image;
  const keys = packRemovedKeys(inventory, claims);
  const removedKeys = keys.length > 0 ? sha256(keys) : undefined;
  const shared = { intake: blueprint.intake(), removedKeys, verified: { image: name, descriptor, objects, bytes } };
  const entryOf = async (claim: Claim): Promise<[string, Result]> => [
    claim.order.id,
    { ...(await resultOf(ctx, blueprint, claim, generation)), ...shared },
  ];
  const results = await pMap(claims, entryOf, { concurrency: 32 });
  const [tombstones, outcome] = await Promise.all([
    addTombstones(
      ctx,
      head,
      claims.flatMap(({ effect }) => tombstonesFor(inventory, effect)),
    ),
    pinJson(ctx, head.store, Object.fromEntries(results)),
    removedKeys && pin(ctx, head.store, keys),
  ]);
  return { image, generation, tombstones, holds: head.holds, outcome };
}
