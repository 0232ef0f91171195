import { Duration, Stack } from "aws-cdk-lib";
import type { RetentionDays } from "aws-cdk-lib/aws-logs";
import { DefinitionBody, LogLevel, StateMachine } from "aws-cdk-lib/aws-stepfunctions";
import type { Construct } from "constructs";
import { defineStateMachine } from "../../../workflows/definition.ts";
import { PLACES } from "../../../workflows/steps.ts";
import { acknowledge } from "./acknowledge.ts";
import { type Functions, newVendedLogGroup, STEP_TIMEOUT } from "./functions.ts";
import { admitOnlyRole } from "./invokers.ts";

const INLINE_MAP_LIMIT = 40;

export interface WorkflowProps {
  /**
   * Pack ranges that one replacement copies at once, from 1 to 40. Keep it below the account's Lambda concurrency
   * quota, which can be as low as 10 in a new account.
   * @default 40
   */
  readonly copyConcurrency?: number;
}

interface Wiring extends WorkflowProps {
  readonly name: string;
  readonly functions: Functions;
  readonly logRetention?: RetentionDays;
}

export function newStateMachine(scope: Construct, id: string, props: Wiring): StateMachine {
  const { functions, copyConcurrency: concurrency = INLINE_MAP_LIMIT } = props;
  if (!Number.isInteger(concurrency) || concurrency < 1 || concurrency > INLINE_MAP_LIMIT) {
    throw new Error(`copyConcurrency must be a whole number from 1 to ${INLINE_MAP_LIMIT}, not ${concurrency}.`);
  }
  const definition = defineStateMachine({
    partition: Stack.of(scope).partition,
    functionArn: (lambda) => functions.named[lambda].functionArn,
    concurrency,
    // Longer than the function can run, so that a retry does not overlap it.
    stepSeconds: STEP_TIMEOUT.toSeconds() + 30,
    approvalSeconds: Duration.days(30).toSeconds(),
  });
  const machine = new StateMachine(scope, id, {
    stateMachineName: props.name,
    definitionBody: DefinitionBody.fromString(JSON.stringify(definition)),
    tracingEnabled: true,
    // Execution data would copy task tokens, and whatever an operator types, into the log.
    logs: {
      destination: newVendedLogGroup(scope, `${id}Logs`, props.logRetention),
      level: LogLevel.ALL,
      includeExecutionData: false,
    },
  });
  // A step checks the approval itself, but a made-up cursor could still abort attempts and block a request.
  for (const name of new Set(Object.values(PLACES).map(({ lambda }) => lambda))) {
    admitOnlyRole(functions.named[name], machine.role);
  }
  acknowledge(machine, "IAM5", "Log delivery and X-Ray have no resource to name.");
  return machine;
}
