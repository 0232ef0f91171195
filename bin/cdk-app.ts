import { App, Validations } from "aws-cdk-lib";
import { AwsSolutionsChecks } from "cdk-nag";
import { ForgetgateStack } from "../lib/adapters/cdk/index.ts";
import { bundleLambdas } from "../scripts/bundle-lambdas.ts";

await bundleLambdas();
// The CDK's command line sets the folder. `npm run synth` runs without it, and so needs no credentials.
const app = new App({ outdir: process.env.CDK_OUTDIR ?? "cdk.out" });
new ForgetgateStack(app, "Forgetgate");
Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
app.synth();
