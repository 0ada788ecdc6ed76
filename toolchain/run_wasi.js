// node run_wasi.js MODULE [ARGS]: runs a WASI command with the whole file system in view.
const { readFileSync } = require("fs");
require("v8").setFlagsFromString("--no-liftoff"); // Time optimized code from the first call.
// Node crashes if it collects garbage inside a fast call to WASI, as it may once memory has grown.
require("v8").setFlagsFromString("--no-turbo-fast-api-calls");
// Later versions have relaxed SIMD on, and no flag for it.
if (parseInt(process.versions.node) < 21) require("v8").setFlagsFromString("--experimental-wasm-relaxed-simd");
const { WASI } = require("wasi");

const args = process.argv.slice(2);
// WASI programs start in "/"; the CLI moves to this folder.
const env = { BUILD_WORKING_DIRECTORY: process.cwd(), ...process.env };
const wasi = new WASI({ version: "preview1", args, env, preopens: { "/": "/" }, returnOnExit: true });
const compiled = new WebAssembly.Module(readFileSync(args[0]));
const instance = new WebAssembly.Instance(compiled, { wasi_snapshot_preview1: wasi.wasiImport });
process.exitCode = wasi.start(instance);
