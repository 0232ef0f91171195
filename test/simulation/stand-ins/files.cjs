// In place of node:fs/promises. Node's writeFile also takes an iterable, which that of memfs does not.
const { Readable } = require("node:stream");
const { buffer } = require("node:stream/consumers");
const { promises } = require("memfs").fs;

const writeFile = async (path, data) => promises.writeFile(path, await buffer(Readable.from(data)));

module.exports = { ...promises, writeFile };
