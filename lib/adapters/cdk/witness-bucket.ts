import { Duration } from "aws-cdk-lib";
import { AccountPrincipal, PolicyStatement } from "aws-cdk-lib/aws-iam";
import { type IBucket, ObjectLockRetention } from "aws-cdk-lib/aws-s3";
import type { Construct } from "constructs";
import { DELETE_ACTIONS, LIST_ACTIONS, PrivateBucket } from "./private-bucket.ts";

export interface WitnessBucketProps {
  readonly bucketName?: string;
  /**
   * Compliance mode binds even the account's root user, and cannot be undone.
   * @default governance mode for ten years
   */
  readonly retention?: ObjectLockRetention;
  /** The account that runs Forgetgate, if this bucket is in another one. */
  readonly writerAccount?: string;
  readonly accessLogBucket?: IBucket;
}

/** The write-once copy of the journal. It holds handles and digests, never content. */
export class WitnessBucket extends PrivateBucket {
  constructor(scope: Construct, id: string, props: WitnessBucketProps = {}) {
    super(scope, id, {
      bucketName: props.bucketName,
      serverAccessLogsBucket: props.accessLogBucket,
      versioned: true,
      objectLockDefaultRetention: props.retention ?? ObjectLockRetention.governance(Duration.days(3653)),
    });
    // Object Lock guards versions, but lets a delete marker or a newer version hide them.
    this.denyOnObjects("NobodyDeletes", [...DELETE_ACTIONS, "s3:BypassGovernanceRetention"]);
    this.denyOnObjects("NobodyOverwrites", ["s3:PutObject"], { Null: { "s3:if-none-match": "true" } });
    if (props.writerAccount) {
      this.addToResourcePolicy(
        new PolicyStatement({
          principals: [new AccountPrincipal(props.writerAccount)],
          actions: ["s3:GetObject", "s3:PutObject", ...LIST_ACTIONS],
          resources: [this.bucketArn, this.arnForObjects("*")],
        }),
      );
    }
  }
}
