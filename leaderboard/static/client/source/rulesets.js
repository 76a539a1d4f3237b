// Loads what a track's ruleset needs, and gives the functions that run it.

/** @import { AnyTrack, Ruleset, RulesetFile } from "../rally.js" */
import { moduleRuleset } from "./module-simulation.js";
import { RallyError, refusalIn, unreachable } from "./requests.js";
import { maxTicks, replay, start, step } from "./simulation.js";

const TIMEOUT_MS = 120_000; // A file may have 4 MB.

/** @param {string | URL} url @param {string} [integrity] */
async function download(url, integrity) {
  const response = await fetch(url, { integrity, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => null);
  if (response && !response.ok) throw await refusalIn(response);
  return response?.arrayBuffer().catch(() => null);
}

/** `fetch` checks the hash, since a page on plain HTTP has no `crypto.subtle`. @param {RulesetFile} file @param {string | URL} url */
async function fetchFile({ sha256 }, url) {
  const digest = sha256.replace(/../g, (pair) => String.fromCharCode(Number.parseInt(pair, 16)));
  const integrity = `sha256-${btoa(digest)}`;
  const checked = await download(url, integrity);
  if (checked) return checked;
  // A wrong hash, a refusal and a lost connection all fail alike, so ask again to tell them apart.
  if (!(await download(url))) throw unreachable();
  const retried = await download(url, integrity);
  if (retried) return retried;
  throw new RallyError(409, "wrong_file", `${url} is not the file that this track names, whose SHA-256 is ${sha256}.`);
}

/**
 * @template {AnyTrack} T
 * @param {T} track @param {(file: RulesetFile) => string | URL} [urlOf] @returns {Promise<Ruleset<T>>}
 */
export async function loadRuleset(track, urlOf = (file) => file.url) {
  if (typeof track?.rules_version !== "number") throw new TypeError("A track is the JSON of GET /api/v1/tracks/{id}.");
  const { ruleset } = track;
  if (!ruleset) return /** @type {Ruleset<T>} */ ({ start, step, replay, maxTicks });
  if (ruleset.kind !== "webassembly") {
    throw new RangeError(`This track's ruleset is "${ruleset.kind}", so it has no physics to load.`);
  }
  const [code, file] = await Promise.all(
    [ruleset.module, "file" in track ? track.file : null].map((each) => each && fetchFile(each, urlOf(each))),
  );
  const module = await WebAssembly.compile(/** @type {ArrayBuffer} */ (code));
  const loaded = /** @type {import("../rally.js").ModuleTrack} */ (track);
  return /** @type {Ruleset<T>} */ (moduleRuleset(loaded, module, file ? new Uint8Array(file) : null));
}
