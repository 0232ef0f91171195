import { writeSync } from "node:fs";
import { LoggedFolderStore } from "../../../lib/adapters/local/logged-folder-store.ts";

// Appends from several writers until it is killed or a put fails. Prints each acknowledged key, or the error's code.
const [root, prefix, writers] = process.argv.slice(2);
const store = new LoggedFolderStore(root);
const put = async (key: string, body: string) => {
  await store.put(key, Buffer.from(body), { ifAbsent: true });
  writeSync(1, `${key}\n`);
};
const write = async (_, writer: number) => {
  for (let n = 0; ; n++) await put(`${prefix}${writer}-${n}`, `${prefix}${writer}-${n}`.repeat(50));
};
await Promise.all(Array.from({ length: Number(writers) }, write)).catch((error) => {
  writeSync(1, `${error.code}\n`);
});
