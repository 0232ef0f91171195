import { z } from "zod";
import { reference } from "../../../store/access/schemas.ts";
import { artifactInfo } from "../../../store/reads/schemas.ts";
import { MAX_BATCH } from "../definition/limits.ts";
import type { Bytes } from "../definition/operation.ts";

/** As an operation's `output`: raw bytes, served as an attachment. */
export const byteStream = z.custom<Bytes>();

export const base64 = z.string().regex(/^[A-Za-z0-9+/]*={0,2}$/, "Expected base64");
export const pageLimit = z.int().min(1).max(MAX_BATCH).optional();

/** A payload that does not fit in the answer comes as its reference alone. */
export const artifactOrReference = z.union([artifactInfo.extend({ base64: z.string() }), z.object({ reference })]);
