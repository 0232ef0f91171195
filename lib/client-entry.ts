// `forgetgate/client`: everything that works without the storage engine.
export type { InputOf, OperationName, OutputOf } from "./app/api/registry.ts";
export type { Artifact, ArtifactInfo, OpenArtifact } from "./client/calls/artifact.ts";
export { type Content, fromFile, type StreamContent } from "./client/calls/content.ts";
export type { ReadOptions } from "./client/calls/download.ts";
export {
  formatReference,
  parseReference,
  type Reference,
  type ReferenceLike,
  type RevisionLike,
} from "./client/calls/reference.ts";
export type { Client, StoreClient } from "./client/client.ts";
export { connectToUrl as connect, type UrlOptions as ConnectOptions } from "./client/connect-url.ts";
export { hasCode } from "./client/has-code.ts";
export type * from "./client/methods/client-index.ts";
export type * from "./client/methods/store-index.ts";
export { type PurgeMessage, type PurgeMessageOptions, verifyPurgeMessage } from "./client/purge-message.ts";
export { type PurgeReceiver, type PurgeReceiverOptions, purgeReceiver } from "./client/purge-receiver.ts";
export type { WaitLimits } from "./client/transports/transport.ts";
export { type OfflineEvidence, type OfflineVerdict, verifyCertificate } from "./features/evidence/verify-offline.ts";
export type { Purge } from "./features/outside/purge-event.ts";
export { type PublicKeys, verifyJournal, verifyReceipt } from "./features/receipts/verify.ts";
export { type RestoreStatement, verifyRestoreStatement } from "./features/restore-jobs/statement.ts";
export type { Role } from "./kernel/access/roles.ts";
export { type ErrorCategory, type ErrorCode, ForgetgateError } from "./kernel/errors/errors.ts";
