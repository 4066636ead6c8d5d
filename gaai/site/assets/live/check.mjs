// For `gaai check --browser`: runs one lesson's requests under Pyodide in Node, and leaves a log of each.
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { startPython } from "./python.mjs";

const { pyodide, environment, requests } = JSON.parse(readFileSync("order.json", "utf8"));
const read = (name) => new Uint8Array(readFileSync(name));
try {
  const python = await startPython(await import(pathToFileURL(pyodide)), { env: environment }, read("gaai.zip"));
  for (const [number, request] of requests.entries()) {
    const reply = await python.answer(read("lesson.zip"), request, { running() {}, printed() {}, loading() {} });
    reply.write_log("/tmp/log");
    writeFileSync(`${number}.log`, python.files.readFile("/tmp/log"));
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
