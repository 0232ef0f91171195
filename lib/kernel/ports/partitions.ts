/** Every partition of the work table. They are named in one place, so that no two features can share one by mistake. */
export const PARTITIONS = {
  requests: (store: string): string => `requests#${store}`,
  openRequests: "open-requests",
  register: (store: string): string => `register#${store}`,
  due: (job: string): string => `due#${job}`,
  schedule: "schedule",
  retentionVisits: "retention-visits",
  retentionRounds: "retention",
  destinationUrls: (store: string): string => `destination-urls#${store}`,
  destinationProgress: (store: string): string => `destination-progress#${store}`,
  imageNotes: (store: string): string => `image-notes#${store}`,
  scrub: (store: string): string => `scrub#${store}`,
  damagedObjects: (store: string, bucket: string): string => `damaged-objects#${store}#${bucket}`,
  idempotency: "idempotency",
  iamGrants: "iam-grants",
  rateLimit: "rate-limit",
} as const;
