import { RemovalPolicy } from "aws-cdk-lib";
import { AnyPrincipal, type Conditions, Effect, PolicyStatement } from "aws-cdk-lib/aws-iam";
import { BlockPublicAccess, Bucket, BucketEncryption, type BucketProps, ObjectOwnership } from "aws-cdk-lib/aws-s3";
import type { Construct } from "constructs";
import { acknowledge } from "./acknowledge.ts";

type PrivateBucketProps = Pick<
  BucketProps,
  "bucketName" | "serverAccessLogsBucket" | "versioned" | "objectLockDefaultRetention"
>;

interface KeyScope {
  readonly only?: string;
  readonly except?: string;
}

export const LIST_ACTIONS = ["s3:ListBucket", "s3:ListBucketVersions", "s3:ListBucketMultipartUploads"];
export const DELETE_ACTIONS = ["s3:DeleteObject", "s3:DeleteObjectVersion"];

/** Private, encrypted, TLS-only, and kept with its policy when the stack is destroyed. */
export class PrivateBucket extends Bucket {
  constructor(scope: Construct, id: string, props: PrivateBucketProps) {
    super(scope, id, {
      ...props,
      ...(props.serverAccessLogsBucket && { serverAccessLogsPrefix: `${scope.node.path}/${id}/` }),
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      objectOwnership: ObjectOwnership.BUCKET_OWNER_ENFORCED,
      encryption: BucketEncryption.S3_MANAGED,
      enforceSSL: true,
      minimumTLSVersion: 1.2,
      removalPolicy: RemovalPolicy.RETAIN,
    });
    this.policy?.applyRemovalPolicy(RemovalPolicy.RETAIN);
    if (!props.serverAccessLogsBucket) {
      acknowledge(this, "S1", "Access logs keep the IP address of whoever follows a link, so they are opt-in.");
    }
  }

  /**
   * Denies actions on objects to everyone who meets the conditions, whatever their own policies allow. It covers the
   * keys that start with `only`, or those that do not start with `except`.
   */
  denyOnObjects(sid: string, actions: string[], conditions?: Conditions, { only = "", except }: KeyScope = {}): void {
    this.addToResourcePolicy(
      new PolicyStatement({
        sid,
        effect: Effect.DENY,
        principals: [new AnyPrincipal()],
        actions,
        ...(except
          ? { notResources: [this.arnForObjects(`${except}*`)] }
          : { resources: [this.arnForObjects(`${only}*`)] }),
        conditions,
      }),
    );
  }
}
