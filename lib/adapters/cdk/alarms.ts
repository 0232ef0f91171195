import { Duration, Stack } from "aws-cdk-lib";
import { type Alarm, ComparisonOperator, Metric, Stats, TreatMissingData } from "aws-cdk-lib/aws-cloudwatch";
import { SnsAction } from "aws-cdk-lib/aws-cloudwatch-actions";
import { PolicyStatement, ServicePrincipal } from "aws-cdk-lib/aws-iam";
import { type ITopic, Topic } from "aws-cdk-lib/aws-sns";
import type { StateMachine } from "aws-cdk-lib/aws-stepfunctions";
import { Construct } from "constructs";
import { type CountedEvent, METRIC_NAMESPACE } from "../aws/observability-names.ts";

interface AlarmsProps {
  readonly service: string;
  readonly stateMachine: StateMachine;
  readonly topic?: ITopic;
}

export class Alarms extends Construct {
  readonly topic: ITopic;
  readonly all: readonly Alarm[];

  constructor(scope: Construct, id: string, { service, stateMachine, topic }: AlarmsProps) {
    super(scope, id);
    this.topic = topic ?? this.#newTopic();
    const count = (metricName: CountedEvent, period = Duration.hours(1)): Metric =>
      new Metric({ namespace: METRIC_NAMESPACE, metricName, dimensionsMap: { service }, statistic: Stats.SUM, period });
    const onAny = (name: string, metric: Metric, alarmDescription: string): Alarm =>
      metric.createAlarm(this, name, {
        alarmDescription,
        threshold: 1,
        evaluationPeriods: 1,
        treatMissingData: TreatMissingData.NOT_BREACHING,
      });

    this.all = [
      onAny("RequestFailed", count("request_failed"), "A request failed. Its status says what blocks it."),
      onAny("RequestOverdue", count("request_overdue"), "A request is still open after its due date."),
      onAny("JournalStale", count("journal_stale"), "The journal and its witness disagreed. Run forgetgate doctor."),
      onAny("RetentionNotInForce", count("retention_check_failed"), "A store failed its daily retention check."),
      onAny("ScrubFailed", count("scrub_failed"), "The scrub found damaged data. Run forgetgate doctor."),
      onAny("ExecutionFailed", stateMachine.metricFailed(), "An execution failed. The schedule resumes its request."),
      count("sweep_finished").createAlarm(this, "SweepStopped", {
        alarmDescription: "No retention sweep has finished for three hours. Read the schedule function's log.",
        comparisonOperator: ComparisonOperator.LESS_THAN_THRESHOLD,
        threshold: 1,
        evaluationPeriods: 3,
        treatMissingData: TreatMissingData.BREACHING,
      }),
    ];
    for (const alarm of this.all) alarm.addAlarmAction(new SnsAction(this.topic));
  }

  #newTopic(): Topic {
    const topic = new Topic(this, "Topic", { enforceSSL: true });
    // The TLS rule replaces the default topic policy, which is what lets CloudWatch publish.
    topic.addToResourcePolicy(
      new PolicyStatement({
        principals: [new ServicePrincipal("cloudwatch.amazonaws.com")],
        actions: ["sns:Publish"],
        resources: [topic.topicArn],
        conditions: { StringEquals: { "aws:SourceAccount": Stack.of(this).account } },
      }),
    );
    return topic;
  }
}
