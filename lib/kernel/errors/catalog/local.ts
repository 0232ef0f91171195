import type { ErrorEntries } from "./entry.ts";

export const LOCAL_ERRORS = {
  already_served: {
    categories: ["conflict"],
    cause: "Another process already serves this data folder.",
    remedy: "Use the URL that the message gives, or stop that server.",
  },
  bad_destination: {
    categories: ["invalid"],
    cause: "The file or folder to be written exists already, or cannot be made.",
    remedy: "Name a new one, in a folder that you can write to.",
  },
  bad_home: {
    categories: ["invalid"],
    cause: "The data folder cannot be made or opened.",
    remedy: "Set `FORGETGATE_HOME` or `--home` to a folder that you can write to.",
  },
  confirmation_needed: {
    categories: ["invalid"],
    cause: "The command has to ask a question, and there is no terminal.",
    remedy: "Add `--yes`. For a review of shared items, choose with `--include` or `--include-from`.",
  },
  declined: {
    categories: ["failed"],
    cause: "You answered no, or quit, so the command changed nothing.",
    remedy: "Run it again to go ahead.",
  },
  demo_failed: {
    categories: ["failed"],
    cause: "A check in `forgetgate demo` gave the wrong result.",
    remedy: "This is a fault in Forgetgate. Report it with the message.",
  },
  file_too_large: {
    categories: ["invalid"],
    cause: "A file, or standard input, is above the most that the command reads into memory.",
    remedy: "Give a smaller one. The message gives the limit.",
  },
  folder_not_empty: {
    categories: ["invalid"],
    cause: "The folder for a person's export is not empty.",
    remedy: "Name a new or empty folder.",
  },
  package_missing: {
    categories: ["failed"],
    cause: "An application was bundled with Forgetgate, and uses a data folder where the package is not installed.",
    remedy: "Install `forgetgate` beside the bundle, which needs its native modules and fonts. Or connect by URL.",
  },
  port_unavailable: {
    categories: ["invalid"],
    cause: "The server cannot listen on the port.",
    remedy: "Choose another with `--port`, or 0 for any free one.",
  },
  s3_not_configured: {
    categories: ["invalid"],
    cause: "A data folder is to keep its objects on S3, and the environment does not say where.",
    remedy: "Set `AWS_ENDPOINT_URL_S3`, `AWS_ACCESS_KEY_ID` and `AWS_SECRET_ACCESS_KEY`.",
  },
  tables_damaged: {
    categories: ["refused"],
    cause: "The tables in the data folder are damaged.",
    remedy: "Put back a copy of them, or have them rebuilt as the error's `next` says.",
  },
  tables_unavailable: {
    categories: ["failed"],
    cause: "The tables in the data folder cannot be opened, read or written.",
    remedy: "Check the disk's space and permissions.",
  },
  unknown_home_format: {
    categories: ["invalid"],
    cause: "The data folder's `format.json` is damaged, or comes from a newer Forgetgate.",
    remedy: "Update Forgetgate, or put the file back.",
  },
  unreadable_file: {
    categories: ["invalid"],
    cause: "A file that you named cannot be read, or is not a regular file.",
    remedy: "Check its path and permissions.",
  },
  unwritable_file: {
    categories: ["invalid"],
    cause: "An output file exists already, or a file or folder cannot be made.",
    remedy: "Name a new one, in a folder that you can write to.",
  },
  usage: {
    categories: ["invalid"],
    cause: "The command's arguments are missing, unknown, or do not go together.",
    remedy: "Add `--help` to see its usage.",
  },
  wrong_buckets: {
    categories: ["invalid"],
    cause: "The data folder keeps its objects somewhere other than `FORGETGATE_S3_BUCKET_PREFIX` says.",
    remedy: "Set or unset the variable as the error's `next` says.",
  },
} satisfies ErrorEntries;
