import { RemovalPolicy } from "aws-cdk-lib";
import { AttributeType, BillingMode, Table, TableEncryption } from "aws-cdk-lib/aws-dynamodb";
import { Key, KeySpec, KeyUsage } from "aws-cdk-lib/aws-kms";
import type { IBucket, ObjectLockRetention } from "aws-cdk-lib/aws-s3";
import { Secret } from "aws-cdk-lib/aws-secretsmanager";
import { Construct } from "constructs";
import { acknowledge } from "./acknowledge.ts";
import { PrivateBucket } from "./private-bucket.ts";
import { WitnessBucket } from "./witness-bucket.ts";

export interface StorageProps {
  /**
   * A `WitnessBucket` made elsewhere, best in an account with other administrators.
   * @default a new one in this stack
   */
  readonly witness?: IBucket;
  /**
   * Object Lock for the new witness bucket.
   * @default governance mode for ten years
   */
  readonly witnessRetention?: ObjectLockRetention;
  /**
   * Receives S3 server access logs. They hold IP addresses, and no Forget reaches them.
   * @default none
   */
  readonly accessLogBucket?: IBucket;
}

/** All that outlives the stack: data, the journal and its witness, and keys. */
export class Storage extends Construct {
  readonly content: PrivateBucket;
  readonly backups: PrivateBucket;
  readonly witness: IBucket;
  /** The witness, unless it was made elsewhere, where its policy cannot name this stack's roles. */
  readonly ownWitness: WitnessBucket | undefined;
  readonly journal: Table;
  readonly work: Table;
  readonly handleSecret: Secret;
  readonly signingKey: Key;
  readonly wrappingKey: Key;

  constructor(scope: Construct, id: string, props: StorageProps) {
    super(scope, id);
    const { accessLogBucket, witnessRetention: retention } = props;
    if (props.witness && retention) {
      throw new Error("witnessRetention cannot change a bucket made elsewhere. Set retention on that WitnessBucket.");
    }
    this.content = new PrivateBucket(this, "Content", { serverAccessLogsBucket: accessLogBucket });
    this.backups = new PrivateBucket(this, "Backups", { serverAccessLogsBucket: accessLogBucket });
    this.witness = props.witness ?? new WitnessBucket(this, "Witness", { retention, accessLogBucket });
    this.ownWitness = props.witness ? undefined : (this.witness as WitnessBucket);
    this.journal = this.#table("Journal");
    this.work = this.#table("Work");

    const removalPolicy = RemovalPolicy.RETAIN;
    this.handleSecret = new Secret(this, "HandleSecret", {
      description: "Forgetgate: the key behind handles. Every store is closed for good if it changes or is lost.",
      generateSecretString: { passwordLength: 64, excludePunctuation: true },
      removalPolicy,
    });
    acknowledge(this.handleSecret, "SMG4", "Tombstones are keyed hashes under this secret, so it must never change.");
    this.signingKey = new Key(this, "SigningKey", {
      description: "Forgetgate: signs receipts and certificates.",
      keySpec: KeySpec.ECC_NIST_P256,
      keyUsage: KeyUsage.SIGN_VERIFY,
      removalPolicy,
    });
    this.wrappingKey = new Key(this, "WrappingKey", {
      description: "Forgetgate: wraps data keys.",
      enableKeyRotation: true,
      removalPolicy,
    });
  }

  #table(id: string): Table {
    return new Table(this, id, {
      partitionKey: { name: "pk", type: AttributeType.STRING },
      sortKey: { name: "sk", type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      encryption: TableEncryption.AWS_MANAGED,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      deletionProtection: true,
      removalPolicy: RemovalPolicy.RETAIN,
    });
  }
}
