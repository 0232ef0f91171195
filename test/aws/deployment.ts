import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { clientConfig } from "../../lib/adapters/aws/clients.ts";
import { FUNCTION_NAMES } from "../../lib/adapters/cdk/permissions.ts";
import { bundleLambdas } from "../../scripts/bundle-lambdas.ts";
import { startMoto } from "../../scripts/emulators.ts";
import { deploy } from "./deploy.ts";
import { Endpoint } from "./endpoint.ts";
import { LambdaRuntime } from "./lambda-runtime.ts";

/** The synthesized stack on moto, with the real bundles as its functions. */
export async function startDeployment() {
  const folder = await mkdtemp(join(tmpdir(), "forgetgate-deployment-"));
  const runtime = new LambdaRuntime();
  const endpoint = new Endpoint(runtime);
  await Promise.all([runtime.listen(), endpoint.listen()]);
  const moto = await startMoto({ lambdaPort: endpoint.port });
  const stop = async () => {
    await runtime.stop();
    endpoint.close();
    await moto.stop();
    await rm(folder, { recursive: true, force: true });
  };
  try {
    const config = { ...clientConfig("SFN", { env: moto.env }), region: moto.region, credentials: moto.credentials };
    const bundles = await bundleLambdas(join(folder, "bundles"));
    const policies = await deploy(config, bundles, join(folder, "cdk.out"));
    endpoint.connect(moto.endpoint, policies);
    const nameOf = (type, name) => policies.nameOf(policies.idOf(type, name));
    const environments = {};
    for (const name of FUNCTION_NAMES) {
      const id = policies.idOf("AWS::Lambda::Function", `Functions${name}`);
      const { Handler, Environment } = policies.resources[id].Properties;
      const { FORGETGATE_API: _cognito, ...variables } = Environment.Variables;
      environments[name] = { ...policies.resolve(variables), ...moto.env, AWS_ENDPOINT_URL: endpoint.url };
      if (name === "api") environments.api.FORGETGATE_API = JSON.stringify({ apiArn: policies.apiArn });
      runtime.start(bundles, policies.nameOf(id), Handler, environments[name]);
    }
    const stateMachineArn = nameOf("AWS::StepFunctions::StateMachine", "Replacement");
    return { config, environments, endpoint, runtime, policies, nameOf, stateMachineArn, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
