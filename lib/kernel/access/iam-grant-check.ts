import { LRUCache } from "lru-cache";
import { HOUR, MINUTE } from "../common/time.ts";
import { failed } from "../errors/errors.ts";
import type { Context } from "../ports/context.ts";
import { PARTITIONS } from "../ports/partitions.ts";
import { grantsInPolicies, type IamIdentity, iamIdentityOf, type PolicyDocument } from "./iam-policy-grants.ts";
import { keyedHash } from "./keyed-hash.ts";
import type { Grant } from "./roles.ts";

export interface IamConfig {
  /** The API's `execute-api` ARN, up to its id. */
  readonly apiArn: string;
  readonly policiesOf: (identity: IamIdentity) => Promise<PolicyDocument[]>;
}

/** Who signed a call, as the gateway reports it. */
export interface Signer {
  readonly userId: string;
  readonly userArn: string;
}

/** Whether one of the signer's grants is a wanted one. */
export type GrantCheck = (signer: Signer, isWanted: (grant: Grant) => boolean) => Promise<boolean>;

/**
 * One identity's grants, as IAM gave them at `readAt`. `askedAt` is the time of the last try, which may have failed.
 */
interface GrantsReading {
  readonly version: 1;
  readonly grants: readonly Grant[];
  readonly readAt: number;
  readonly askedAt: number;
}

/** How long a reading admits a caller, and so how long a revoked grant can outlast its policy. */
const ADMITS_MILLISECONDS = MINUTE;
/** How long a reading refuses a caller, and so how long a new grant can take to work. */
const REFUSES_MILLISECONDS = 10_000;
/** How long the last reading stands while IAM gives no answer. */
const OUTAGE_MILLISECONDS = HOUR;

async function askIam(
  ctx: Context,
  iam: IamConfig,
  identity: IamIdentity,
  last?: GrantsReading,
): Promise<GrantsReading> {
  const askedAt = ctx.clock.now();
  try {
    return {
      version: 1,
      grants: grantsInPolicies(iam.apiArn, await iam.policiesOf(identity)),
      readAt: askedAt,
      askedAt,
    };
  } catch (cause) {
    ctx.log("iam_unavailable", { kind: (cause as Error).name });
    if (last && askedAt - last.readAt < OUTAGE_MILLISECONDS) return { ...last, askedAt };
    throw failed("iam_unavailable", "The caller's grants could not be read from IAM. Try again soon.", { cause });
  }
}

/** IAM's API allows few calls a second, so each process remembers a reading and shares it through the work table. */
export function iamGrantCheck(ctx: Context, iam: IamConfig): GrantCheck {
  const remembered = new LRUCache<string, GrantsReading>({ max: 1000 });

  return async ({ userId, userArn }, isWanted) => {
    const identity = iamIdentityOf(iam.apiArn, userArn);
    if (!identity) return false;
    // A new role that takes an old one's name has another id, and so inherits no reading.
    const [uniqueId] = userId.split(":");
    const key = (await keyedHash(ctx.keys, "iam-grants", iam.apiArn, uniqueId)).toString("hex", 0, 16);
    // A reading ends early by chance, so that busy processes do not all ask IAM at the same moment.
    const share = 1 - ctx.random(1).readUInt8() / 512;
    const isCurrent = ({ grants, readAt, askedAt }: GrantsReading): boolean => {
      const now = ctx.clock.now();
      const lifetime = grants.some(isWanted) ? ADMITS_MILLISECONDS : REFUSES_MILLISECONDS;
      return now - askedAt < share * lifetime && now - readAt < OUTAGE_MILLISECONDS;
    };

    let reading = remembered.get(key);
    if (!reading || !isCurrent(reading)) {
      const shared = await ctx.work.get(PARTITIONS.iamGrants, key);
      reading = shared === undefined ? undefined : (JSON.parse(shared) as GrantsReading);
      if (!reading || !isCurrent(reading)) {
        reading = await askIam(ctx, iam, identity, reading);
        // Only over the row that was read: a slow process must not put an older reading over a newer one.
        const row = { partition: PARTITIONS.iamGrants, key, value: JSON.stringify(reading) };
        await ctx.work.put(row, shared === undefined ? "absent" : { value: shared });
      }
      remembered.set(key, reading);
    }
    return reading.grants.some(isWanted);
  };
}
