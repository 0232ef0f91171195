import { fileURLToPath } from "node:url";
import { IAMClient } from "@aws-sdk/client-iam";
import { createApiHandler } from "../lib/adapters/aws/aws-handler.ts";
import { clientConfig } from "../lib/adapters/aws/clients.ts";
import { readIamPolicies } from "../lib/adapters/aws/iam-policies.ts";
import type { ApiSettings } from "../lib/adapters/aws/lambda-environment.ts";
import { sealedHandler } from "../lib/adapters/aws/lambda-handler.ts";
import type { IamConfig } from "../lib/kernel/access/iam-grant-check.ts";

const { apiArn, signIn, publicUrl, ...access }: ApiSettings = JSON.parse(process.env.FORGETGATE_API ?? "{}");
const directory = fileURLToPath(new URL("console", import.meta.url));
// A caller is waiting, so a silent IAM must leave time to fall back on the last reading of its grants.
const requestHandler = { connectionTimeout: 2000, socketTimeout: 2000 };
const client = new IAMClient({ ...clientConfig("IAM"), requestHandler, maxAttempts: 3 });
const iam: IamConfig = { apiArn, policiesOf: (identity) => readIamPolicies(client, identity) };

export const handler = sealedHandler("api", (ctx) =>
  createApiHandler({ ...ctx, publicUrl }, { ...access, iam, console: { directory, signIn } }),
);
