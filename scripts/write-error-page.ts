import { writeFileSync } from "node:fs";
import { ERROR_PAGE, errorPage } from "./error-page.ts";

writeFileSync(ERROR_PAGE, errorPage());
