import { z } from "zod";
import { copyDescription, exactDigest, transferIntent } from "../../../features/transfer/schemas.ts";
import { WIRE_FORMAT } from "../../../features/transfer/wire.ts";
import { MAX_LISTED_ITEMS } from "../../../forget/requests/named-item.ts";
import { DEFAULT_LISTED, MAX_SCREENED } from "../definition/limits.ts";

export const wireFormat = z.literal(WIRE_FORMAT, "The client and the server must be of the same version of Forgetgate");

/** What a client means to do with a copy. */
export const intent = {
  ...transferIntent.shape,
  copy: copyDescription
    .extend({
      reserved: z
        .array(exactDigest)
        .max(MAX_SCREENED)
        .readonly()
        .optional()
        .describe("Some of its revisions under forgetgate/"),
    })
    .optional()
    .describe("What the folder is known by. Records that come from no folder have none."),
};

export const listLimit = z.int().min(0).max(MAX_LISTED_ITEMS).default(DEFAULT_LISTED).describe("Items in each list");

/** The shape leaves no room for anything personal, since the keys are kept with the request. */
const IMAGE_KEY = /^images\/[\w.-]{1,64}\/\d{1,12}-[0-9a-f]{24,32}\/(base|tail|uploads)(\/[\w.-]{1,512}){1,4}$/;
const POOL_KEY = /^packs\/[\w.-]{1,64}\/\d{1,12}-[0-9a-f]{24,32}\/([a-z]{1,16}-)?\d{1,12}$/;
const OBJECT_KEY = new RegExp(`${IMAGE_KEY.source}|${POOL_KEY.source}`);

export const giveUp = z
  .array(z.string().regex(OBJECT_KEY, "Expected the key of a stored object, as a dry run lists it"))
  .max(MAX_SCREENED)
  .readonly()
  .optional()
  .describe("The keys of unreadable stored objects that the restore may delete");
