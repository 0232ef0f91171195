export { Forgetgate, type ForgetgateProps } from "./forgetgate.ts";
export { ForgetgateStack, type ForgetgateStackProps } from "./forgetgate-stack.ts";
export { WitnessBucket, type WitnessBucketProps } from "./witness-bucket.ts";
