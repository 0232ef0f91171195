import { withRemedy } from "../parts/local-remedy.ts";

/** What each option of the command is called in the form. */
const SETTINGS: Readonly<Record<string, string>> = {
  "--hidden skip": "“Skip them”",
  "--hidden include": "“Include them”",
  "--encoding": "“Encoding”",
  "--column": "“Column”",
  "--sheet": "“Sheet”",
  "--skip-rows": "“Skip rows”:",
  "--take-rows": "“Take rows as they are”",
};

const OPTION = new RegExp(Object.keys(SETTINGS).join("|"), "g");

/** Throws an error of reading a list again, with a remedy that names the form's settings in place of options. */
export function throwWithSettings(error: unknown): never {
  throw withRemedy(error, ({ next }) => next?.replace(OPTION, (option) => `the setting ${SETTINGS[option]}`));
}
