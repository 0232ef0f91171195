// Run with: npx tsx receive.ts
import { createServer } from "node:http";
import { type Purge, purgeReceiver } from "forgetgate";
import { database, setting } from "./connections.ts";
import { deleteFiles } from "./files.ts";

const handlesIn = ({ people }: Purge): string[] => people.flatMap(({ handles }) => handles);

async function purgeRows(purge: Purge): Promise<{ count: number }> {
  const { rowCount } = await database.query("DELETE FROM users WHERE handle = ANY($1)", [handlesIn(purge)]);
  return { count: rowCount ?? 0 };
}

async function purgeFiles(purge: Purge): Promise<{ count: number }> {
  let count = 0;
  for (const handle of handlesIn(purge)) count += await deleteFiles(handle);
  return { count };
}

const receivers = new Map([
  ["/postgres", purgeReceiver({ secret: setting("POSTGRES_SECRET"), onPurge: purgeRows })],
  ["/files", purgeReceiver({ secret: setting("FILES_SECRET"), onPurge: purgeFiles })],
]);

createServer((request, response) => {
  const receiver = receivers.get(request.url ?? "");
  if (receiver) receiver.listener(request, response);
  else response.writeHead(404).end();
}).listen(Number(setting("PORT")), "127.0.0.1", () => console.log("Listening."));
