import { z } from "zod";
import type { SignIn } from "../../app/api/sign-in.ts";
import type { OidcConfig } from "../../kernel/access/oidc.ts";

const setting = z.string().min(1);

/** What the construct tells every function. */
export const lambdaEnvironment = z.object({
  FORGETGATE_CONTENT_BUCKET: setting,
  FORGETGATE_BACKUP_BUCKET: setting,
  FORGETGATE_WITNESS_BUCKET: setting,
  FORGETGATE_JOURNAL_TABLE: setting,
  FORGETGATE_WORK_TABLE: setting,
  FORGETGATE_HANDLE_SECRET: setting,
  FORGETGATE_SIGNING_KEY: setting,
  FORGETGATE_WRAPPING_KEY: setting,
  FORGETGATE_STATE_MACHINE: setting,
  FORGETGATE_EVENT_BUS: setting,
  /** JSON with the parts of `Tuning` that differ from the defaults. */
  FORGETGATE_TUNING: setting,
  /** JSON with a list of `QueueSetting`, for the two functions that need it. */
  FORGETGATE_QUEUES: setting.optional(),
  POWERTOOLS_SERVICE_NAME: setting,
});

export type LambdaEnvironment = z.infer<typeof lambdaEnvironment>;

export interface QueueSetting {
  readonly name: string;
  /** Those that may send to it, or `*`. */
  readonly stores: readonly string[];
  /** Only the function that sends is told these. */
  readonly url?: string;
  readonly region?: string;
}

/** The API function's own settings, as JSON in `FORGETGATE_API`. */
export interface ApiSettings {
  /** The `execute-api` ARN that a grant must name. */
  readonly apiArn: string;
  readonly oidc?: OidcConfig;
  readonly signIn?: SignIn;
  readonly allowSelfApproval?: boolean;
  readonly publicUrl?: string;
}
