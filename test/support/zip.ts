import { execFile } from "node:child_process";
import { promisify } from "node:util";

// Python's reader shares no code with our writer. It checks each entry's CRC as it reads.
const READ_ZIP = `
import hashlib, json, sys, zipfile
entries = {}
with zipfile.ZipFile(sys.argv[1]) as archive:
    for info in archive.infolist():
        assert info.filename not in entries, "two entries share a name"
        digest, start = hashlib.sha256(), b""
        with archive.open(info) as entry:
            while chunk := entry.read(1 << 22):
                digest.update(chunk if info.file_size < 1 << 30 else b"")
                start = start or chunk
        entries[info.filename] = {
            "size": info.file_size,
            "mode": info.external_attr >> 16,
            "sha256": digest.hexdigest(),
            "text": start.decode(errors="replace") if info.filename.endswith((".json", ".jsonl", ".txt")) else None,
        }
json.dump(entries, sys.stdout)
`;

/** Each entry of a zip file, by name. `text` is given for small text files. */
export async function readZip(path: string): Promise<Record<string, { size; mode; sha256; text }>> {
  const { stdout } = await promisify(execFile)("python3", ["-c", READ_ZIP, path], { maxBuffer: 2 ** 28 });
  return JSON.parse(stdout);
}

/** A store's archive: its entries, the lines of its index, and its summary. */
export async function readArchive(path: string) {
  const entries = await readZip(path);
  const lines = entries["index.jsonl"].text.split("\n").filter(Boolean);
  return { entries, index: lines.map((line) => JSON.parse(line)), summary: JSON.parse(entries["summary.json"].text) };
}
