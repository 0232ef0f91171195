import { STORE } from "../../rig.ts";
import { type Area, feature } from "./area.ts";
import { saveNotes } from "./samples.ts";

export const bundles: Area = {
  of: "revisions",
  sizes: [1000, 10_000],
  async prepare({ store, path: bundle }, size) {
    await saveNotes(store, size);
    await store.cleanup();
    const { manifest, receipt } = await store.backupTo(bundle);
    const isWhole = (copy: { manifest: string }): boolean => copy.manifest === manifest;
    return [
      feature({
        label: "Export",
        job: 10,
        once: true,
        call: ({ store, path }) => store.export(path),
        command: (path) => ["export", STORE, path],
        isRight: isWhole,
      }),
      feature({
        label: "Write a bundle",
        job: 10,
        once: true,
        call: ({ store, path }) => store.backupTo(path),
        command: (path) => ["backup", STORE, "--to", path],
        isRight: isWhole,
      }),
      feature({
        label: "Verify a bundle",
        job: 10,
        command: () => ["verify-bundle", bundle],
        isRight: ({ id }: { id: string }) => id === receipt.id,
      }),
      feature({
        label: "Restore a bundle",
        job: 10,
        once: true,
        call: ({ store }) => store.restoreFrom(bundle),
        command: () => ["restore", STORE, "--from", bundle, "--yes"],
        isRight: ({ request }) => request?.results[0]?.verified?.objects === size,
      }),
    ];
  },
};
