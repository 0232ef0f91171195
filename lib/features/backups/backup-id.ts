export const LATEST = "latest";

const BACKUP_ID = /^(?:([A-Za-z0-9][\w.-]{0,63})@)?(\d{1,12}-[0-9a-f]{24})$/;

/** An id names its store, so that a restore into another one is refused as such. */
export const backupId = (store: string, image: string): string => `${store}@${image}`;

/** A preview lists backups by their image alone, so the store is optional. */
export function parseBackupId(id: string): { readonly store?: string; readonly image: string } | undefined {
  const [, store, image] = BACKUP_ID.exec(id) ?? [];
  return image === undefined ? undefined : { store, image };
}
