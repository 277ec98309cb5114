// Starts the real testbed, and checks from its pixels that a scene loads, moves and answers a click.
//   node smoke.mjs native PROGRAM SHOTS    on the X display in DISPLAY, with xdotool, xwd and xwdtopnm
//   node smoke.mjs web SITE SHOTS          in headless Chromium, from a server on the loopback address
import assert from "node:assert/strict";
import { execFileSync, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

const [mode, subject, shots] = process.argv.slice(2);
const [WIDTH, HEIGHT, PANEL] = [1280, 800, 290];
const PATIENCE_MS = 120_000;
let log = "";

async function native() {
  const program = spawn(subject, { stdio: ["ignore", "pipe", "pipe"] });
  for (const stream of [program.stdout, program.stderr]) stream.on("data", (text) => (log += text));
  const xdotool = (...words) => execFileSync("xdotool", words.map(String));
  return {
    key: (key) => xdotool("key", { PageDown: "Next", Enter: "Return" }[key] ?? key),
    type: (text) => xdotool("type", text),
    click: (x, y) => xdotool("mousemove", x, y, "click", 1),
    shot: () => execSync("xwd -root -silent | xwdtopnm -quiet | pnmtopng -quiet", { maxBuffer: 1 << 26 }),
    close: () => program.kill(),
  };
}

async function web() {
  const files = new Map(fs.readdirSync(subject).map((name) => [`/${name}`, path.join(subject, name)]));
  const types = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
  const server = http.createServer(({ url }, response) => {
    if (!files.has(url)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": types[path.extname(url)] }).end(fs.readFileSync(files.get(url)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const executablePath = execSync("command -v chromium").toString().trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-quic", "--enable-unsafe-swiftshader"] });
  const page = await browser.newPage({ viewport: { width: WIDTH, height: HEIGHT } });
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("console", (message) => (log += `${message.text()}\n`));
  page.on("pageerror", (error) => (log += `panicked: ${error.stack}\n`));
  await page.goto(`http://127.0.0.1:${server.address().port}/index.html`);
  return {
    key: (key) => page.keyboard.press(key),
    type: (text) => page.keyboard.type(text),
    click: (x, y) => page.mouse.click(x, y),
    shot: () => page.screenshot(),
    close: () => browser.close().then(() => server.close()),
  };
}

const testbed = await { native, web }[mode]();

async function until(what, test) {
  for (const start = Date.now(); !(await test()); await sleep(300)) {
    assert(!log.includes("panicked") && Date.now() - start < PATIENCE_MS, `${mode}: failed: ${what}\n${log}`);
  }
  console.log(`${mode}: ${what}`);
}

/** The pixels beside the panel. The whole window is saved under the name. */
async function view(name) {
  const bytes = await testbed.shot();
  fs.writeFileSync(path.join(shots, `${mode}-${name}.png`), bytes);
  const { data, width } = PNG.sync.read(bytes);
  const row = (_, y) => data.subarray(4 * (y * width + PANEL + 10), 4 * (y * width + WIDTH));
  return Buffer.concat(Array.from({ length: HEIGHT }, row));
}

async function movesAndAnswers(name) {
  await until(`${name} loads`, () => log.includes(`opened ${name}`));
  const label = name.replace("/", "-");
  let last;
  await until("it is drawn", async () => new Set((last = await view(label))).size > 12);
  await until("it moves", async () => !last.equals(await view(label)));
  await testbed.key("p");
  let stillSince = Date.now();
  await until("it pauses", async () => {
    const now = await view(label);
    if (!now.equals(last)) [last, stillSince] = [now, Date.now()];
    return Date.now() - stillSince > 3000;
  });
  await testbed.click(900, 300);
  await until("a click makes a bullet", async () => !last.equals(await view(`${label}-shot`)));
}

async function open(name) {
  await testbed.click(100, 48);
  await sleep(2000);
  await testbed.type(name);
  await testbed.key("Enter");
}

try {
  await until("it starts", () => log.includes("opened"));
  // A click focuses the window. The key then picks the tool that shoots.
  await testbed.click(1250, 20);
  await testbed.key("2");
  await movesAndAnswers("2d/rockslide");
  await open("3d/wrecking_ball");
  await movesAndAnswers("3d/wrecking_ball");
  await open("index.html");
  await until("what is no recording gets a message", () => log.includes("error: cannot open index.html"));
  await sleep(1000);
  await view("message");
} finally {
  await testbed.close();
}
