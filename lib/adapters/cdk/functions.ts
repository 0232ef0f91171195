import { createRequire } from "node:module";
import { dirname } from "node:path";
import { Duration, RemovalPolicy } from "aws-cdk-lib";
import { Role, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { Architecture, Code, Function as LambdaFunction, Runtime, Tracing } from "aws-cdk-lib/aws-lambda";
import { LogGroup, RetentionDays } from "aws-cdk-lib/aws-logs";
import { Construct } from "constructs";
import type { LambdaEnvironment } from "../aws/lambda-environment.ts";
import { acknowledge } from "./acknowledge.ts";
import { FUNCTION_NAMES, type FunctionName, grantAbilities, type Resources, sealStorage } from "./permissions.ts";
import { uniqueName } from "./unique-name.ts";

export interface FunctionsProps {
  /**
   * Megabytes for the functions that hold a store's catalog, which takes about 250 bytes an object. Raise it,
   * up to 10,240, for stores above five million objects.
   * @default 3008, the most that a new account allows
   */
  readonly memorySize?: number;
  /** @default three months */
  readonly logRetention?: RetentionDays;
  /**
   * A folder of bundled handlers.
   * @default those in this package
   */
  readonly bundleDirectory?: string;
}

export const STEP_TIMEOUT: Duration = Duration.minutes(15);

const SMALL_MEGABYTES = 1024;
const SMALL: readonly FunctionName[] = ["authorize", "switch", "gate"];
const TIMEOUTS: Partial<Record<FunctionName, Duration>> = { api: Duration.seconds(29), gate: Duration.minutes(1) };
/**
 * The API function has a new construct id, so that an update replaces it. One deployed under the id "api" has
 * `AWS::Lambda::Permission` resources, which a whole policy cannot safely replace in one update.
 */
const CONSTRUCT_IDS: Partial<Record<FunctionName, string>> = { api: "api-handler" };

function newLogGroup(scope: Construct, id: string, retention = RetentionDays.THREE_MONTHS, name?: string): LogGroup {
  return new LogGroup(scope, id, { logGroupName: name, retention, removalPolicy: RemovalPolicy.RETAIN });
}

/**
 * For logs that a service delivers. Any group outside this prefix adds to an account-wide policy of 5,120 characters,
 * and a deployment fails when that is full.
 */
export function newVendedLogGroup(scope: Construct, id: string, retention?: RetentionDays): LogGroup {
  return newLogGroup(scope, id, retention, `/aws/vendedlogs/${uniqueName(scope)}/${id}`);
}

function packagedBundles(): string {
  return dirname(createRequire(import.meta.url).resolve("#lambdas/gate.mjs"));
}

function byName<T>(make: (name: FunctionName) => T): Record<FunctionName, T> {
  return Object.fromEntries(FUNCTION_NAMES.map((name) => [name, make(name)])) as Record<FunctionName, T>;
}

/** One function and one role for each file in `lambdas/`. */
export class Functions extends Construct {
  readonly named: Record<FunctionName, LambdaFunction>;

  constructor(scope: Construct, id: string, props: FunctionsProps & Resources & { environment: LambdaEnvironment }) {
    super(scope, id);
    const code = Code.fromAsset(props.bundleDirectory ?? packagedBundles());
    const assumedBy = new ServicePrincipal("lambda.amazonaws.com");
    const roles = byName((name) => new Role(this, `${name}-role`, { assumedBy }));
    sealStorage(props.storage, roles);

    this.named = byName((name) => {
      const role = roles[name];
      const logGroup = newLogGroup(this, `${name}-logs`, props.logRetention);
      logGroup.grantWrite(role);
      grantAbilities(role, name, props);
      acknowledge(
        role,
        "IAM5",
        "Keys, runs and callers are not known yet, and X-Ray and task tokens have no resource.",
      );
      const lambda = new LambdaFunction(this, CONSTRUCT_IDS[name] ?? name, {
        description: `Forgetgate: ${name}`,
        code,
        handler: `${name}.handler`,
        runtime: Runtime.NODEJS_24_X,
        architecture: Architecture.ARM_64,
        memorySize: SMALL.includes(name) ? SMALL_MEGABYTES : (props.memorySize ?? 3008),
        timeout: TIMEOUTS[name] ?? STEP_TIMEOUT,
        tracing: Tracing.ACTIVE,
        environment: props.environment,
        // The next tick is the retry.
        retryAttempts: name === "schedule" ? 0 : undefined,
        role,
        logGroup,
      });
      acknowledge(lambda, "L1", "The runtime is pinned to Node 24, which the package supports, and moves with it.");
      return lambda;
    });
  }
}
