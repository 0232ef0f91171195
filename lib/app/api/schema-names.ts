import type { z } from "zod";
import * as archive from "../../features/archive/schemas.ts";
import { copyFacts, trailEvent } from "../../features/evidence/formats.ts";
import * as evidence from "../../features/evidence/schemas.ts";
import * as health from "../../features/health/schemas.ts";
import * as holds from "../../features/holds/schemas.ts";
import * as outside from "../../features/outside/schemas.ts";
import * as people from "../../features/people/schemas.ts";
import * as preview from "../../features/preview/schemas.ts";
import * as register from "../../features/register/schemas.ts";
import * as retention from "../../features/retention/schemas.ts";
import * as search from "../../features/search/schemas.ts";
import * as transfer from "../../features/transfer/schemas.ts";
import * as requests from "../../forget/requests/schemas.ts";
import * as auth from "../../kernel/access/schemas.ts";
import * as graft from "../../kernel/graft/schemas.ts";
import * as ports from "../../kernel/ports/schemas.ts";
import * as journal from "../../storage/journal/schemas.ts";
import * as references from "../../store/access/schemas.ts";
import * as decisions from "../../store/decisions/schemas.ts";
import * as reads from "../../store/reads/schemas.ts";
import * as saves from "../../store/saves/schemas.ts";
import { problem } from "./definition/schemas.ts";
import { artifactOrReference } from "./schemas/common.ts";

/**
 * The schemas that the OpenAPI document names. Generated clients use these names for their types, so they are written
 * out here and do not follow the names in the code.
 */
export const NAMED_SCHEMAS: Readonly<Record<string, z.ZodType>> = {
  Problem: problem,
  Search: requests.search,
  SearchHit: search.searchHit,
  UnreadItem: search.unreadItem,
  ArtifactOrReference: artifactOrReference,
  ArtifactRevision: graft.bareReference,
  Decision: graft.decision,
  ManifestEntry: graft.manifestEntry,
  BundleLabels: graft.bundleLabels,
  Grant: auth.grant,
  Identity: auth.identity,
  Link: ports.link,
  Limits: journal.limits,
  Admission: journal.admission,
  Hold: journal.hold,
  Reference: references.reference,
  LooseReference: references.looseReference,
  ReadReference: reads.readReference,
  ListedRevision: reads.listedRevision,
  CurrentValue: reads.currentValue,
  Rebound: reads.rebound,
  Relatives: reads.relatives,
  Lineage: reads.lineage,
  Upload: saves.upload,
  UploadedPayload: saves.uploadedPayload,
  Selection: decisions.selection,
  Roots: requests.roots,
  TimeRange: requests.timeRange,
  Request: requests.requestView,
  Counts: requests.counts,
  EvidenceCounts: requests.evidenceCounts,
  PeopleCounts: requests.peopleCounts,
  Preview: requests.preview,
  Approval: requests.approval,
  Blocker: requests.blocker,
  PassResult: requests.result,
  PersonSummary: requests.personSummary,
  Intake: requests.intake,
  IntakeItems: requests.intakeItems,
  Item: requests.named,
  IntakeItem: requests.namedItem,
  AccessAnswer: requests.answer,
  Explanation: preview.explanation,
  ExplainedItem: preview.explainedItem,
  PersonalRevision: people.personalRevision,
  LinkedPerson: people.linked,
  HoldTarget: holds.holdTarget,
  NamedHold: holds.namedHold,
  RegisterEntry: register.registerEntry,
  RegisteredPerson: register.registeredPerson,
  PersonHistory: register.personHistory,
  Review: register.review,
  ItemError: register.itemError,
  Outside: outside.outside,
  OutsideCopy: outside.outsideCopy,
  DestinationStatus: outside.destinationStatus,
  Purge: outside.purge,
  PurgeEvent: outside.purgeEvent,
  Finding: health.finding,
  Damage: health.damage,
  CheckCursor: health.checkCursor,
  CheckPage: health.checkPage,
  Diagnosis: health.diagnosis,
  RetentionSettings: retention.settings,
  RetentionOutlook: retention.outlook,
  RetentionCheck: retention.signedCheck,
  DueItem: retention.dueItem,
  StoreSweep: retention.storeSweep,
  DocumentSummary: evidence.documentSummary,
  DocumentRecord: evidence.documentRecord,
  FinishedDocument: evidence.finishedDocument,
  Signer: evidence.signerFacts,
  PersonalPart: evidence.personalPart,
  Redaction: evidence.redaction,
  MessageSummary: evidence.messageSummary,
  MessageRecord: evidence.messageRecord,
  TrailEvent: trailEvent,
  CopyFacts: copyFacts,
  Verdict: evidence.verdict,
  ArchiveFile: archive.archiveFile,
  Adopted: transfer.adopted,
  ExportPlan: transfer.exportPlan,
};
