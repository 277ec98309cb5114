// Runs rockslide-hashes.wasm, whose exit code is the number of the first line of hashes.txt that it does not give.
import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";

// Optimising the vast functions of this build takes minutes, far longer than running them.
setFlagsFromString("--liftoff-only");
setFlagsFromString("--no-wasm-tier-up");
setFlagsFromString("--no-wasm-dynamic-tiering");

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const line = instance.exports.main(0, 0);
if (line !== 0) {
    const recorded = readFileSync(new URL("hashes.txt", import.meta.url), "utf8").split("\n");
    console.error(`wasm32 does not give line ${line} of hashes.txt, \`${recorded[line - 1]}\``);
    process.exit(1);
}
