import { CfnOutput, Stack, type StackProps } from "aws-cdk-lib";
import type { Construct } from "constructs";
import { Forgetgate, type ForgetgateProps } from "./forgetgate.ts";

export interface ForgetgateStackProps extends StackProps, ForgetgateProps {}

/** The construct in a stack of its own, with what an operator needs as outputs. */
export class ForgetgateStack extends Stack {
  readonly forgetgate: Forgetgate;

  constructor(scope: Construct, id: string, props: ForgetgateStackProps = {}) {
    super(scope, id, { description: "Forgetgate: permanent, provable deletion", ...props });
    this.forgetgate = new Forgetgate(this, "Service", props);
    const { url, gate, stateMachine, alarmTopic, userPool } = this.forgetgate;
    new CfnOutput(this, "Url", { value: url });
    new CfnOutput(this, "GateFunction", { value: gate.functionName });
    new CfnOutput(this, "StateMachine", { value: stateMachine.stateMachineArn });
    new CfnOutput(this, "AlarmTopic", { value: alarmTopic.topicArn });
    if (userPool) new CfnOutput(this, "UserPool", { value: userPool.userPoolId });
  }
}
