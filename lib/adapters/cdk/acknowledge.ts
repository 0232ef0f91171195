import { Validations } from "aws-cdk-lib";
import type { IConstruct } from "constructs";

/** Records why a rule of cdk-nag's AWS Solutions pack does not apply. It needs no cdk-nag to be installed. */
export function acknowledge(scope: IConstruct, rule: string, reason: string): void {
  Validations.of(scope).acknowledge({ id: `AwsSolutions-${rule}`, reason });
}
