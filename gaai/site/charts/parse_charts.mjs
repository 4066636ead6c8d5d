// Gives charts to Vega's parser. It reads an Order from stdin, and prints what is wrong with each source, or "".
import { readFileSync } from "node:fs";
import { runInThisContext } from "node:vm";

/** @typedef {{library: string, settings: {lite: string}, sources: string[]}} Order */

/** @type {Order} */
const order = JSON.parse(readFileSync(0, "utf8"));
// In this realm, so that the libraries know a specification's objects and arrays for theirs.
for (const library of [order.library, order.settings.lite]) runInThisContext(readFileSync(library, "utf8"));
const { vega, vegaLite } = /** @type {any} */ (globalThis);

/**
 * Parsing evaluates no expression, and loads no data.
 * @param {string} source
 */
function verdict(source) {
  const { library, spec } = JSON.parse(source);
  try {
    vega.parse(library === "vega-lite" ? vegaLite.compile(spec).spec : spec);
    return "";
  } catch (/** @type {any} */ error) {
    return error.name === "ReferenceError" ? null : String(error.message ?? error);
  }
}

console.log(JSON.stringify(order.sources.map(verdict)));
