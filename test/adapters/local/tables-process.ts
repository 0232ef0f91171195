import { openLocalTables } from "../../../lib/adapters/local/local-tables.ts";

// Opens the tables and writes rows until one fails. Prints how many were acknowledged, and the error's code.
let written = 0;
try {
  const { work } = await openLocalTables(process.argv[2]);
  for (; written < 10_000; written++) await work.put({ partition: "new", key: `${written}`, value: "x".repeat(999) });
} catch (error) {
  console.log(JSON.stringify({ written, code: error.code }));
}
