// Runs rockslide-hashes.wasm, whose exit code is the number of the first line of hashes.txt that it does not give.
import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";

// Optimising the vast functions of this build takes minutes, far longer than running them.
setFlagsFromString("--liftoff-only");
setFlagsFromString("--no-wasm-tier-up");
setFlagsFromString("--no-wasm-dynamic-tiering");

// The lane kernels have thousands of these instructions. In a scalar build the bytes occur only by chance.
const F32X4_MUL = Buffer.from([0xfd, 0xe6, 0x01]);
const bytes = readFileSync(process.argv[2]);
let products = 0;
for (let at = bytes.indexOf(F32X4_MUL); at >= 0; at = bytes.indexOf(F32X4_MUL, at + 1)) products++;
if (products < 1000) {
    console.error(`the build has ${products} f32x4.mul instructions, so its kernels do not use simd128`);
    process.exit(1);
}

const { instance } = await WebAssembly.instantiate(bytes);
const line = instance.exports.main(0, 0);
if (line !== 0) {
    const recorded = readFileSync(new URL("hashes.txt", import.meta.url), "utf8").split("\n");
    console.error(`wasm32 does not give line ${line} of hashes.txt, \`${recorded[line - 1]}\``);
    process.exit(1);
}
