import { openHome } from "../../support/local-home.ts";

// Writes one row, then closes the home or, given "hold", keeps it until killed.
const [dir, mode] = process.argv.slice(2);
const home = await openHome(dir);
await home.ports.journal.put({ partition: "s", key: "1", value: "kept" });
await home.ports.witness.list("s/");
console.log("open");
if (mode === "hold") process.stdin.resume();
else await home.close();
