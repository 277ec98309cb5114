// Starts the real testbed, and checks from its log and its pixels that it does what a user expects.
//   node smoke.mjs native PROGRAM RECORDING SHOTS    on the X display in DISPLAY, with xdotool, xwd and xwdtopnm
//   node smoke.mjs web SITE RECORDING SHOTS          in headless Chromium, from a server on the loopback address
import assert from "node:assert/strict";
import { execFileSync, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

const [mode, subject, recording, shots] = process.argv.slice(2);
const [WIDTH, HEIGHT, PANEL] = [1280, 800, 290];
const PATIENCE_MS = 120_000;
let log = "";

async function native() {
  const program = spawn(subject, { stdio: ["ignore", "pipe", "pipe"] });
  for (const stream of [program.stdout, program.stderr]) stream.on("data", (text) => (log += text));
  const xdotool = (...words) => execFileSync("xdotool", words.map(String));
  return {
    recording: path.resolve(recording),
    key: (key) => xdotool("key", { PageDown: "Next", Enter: "Return" }[key] ?? key),
    type: (text) => xdotool("type", text),
    click: (x, y) => xdotool("mousemove", x, y, "click", 1),
    shot: () => execSync("xwd -root -silent | xwdtopnm -quiet | pnmtopng -quiet", { maxBuffer: 1 << 26 }),
    close: () => program.kill(),
  };
}

async function web() {
  const files = new Map(fs.readdirSync(subject).map((name) => [`/${name}`, path.join(subject, name)]));
  files.set("/session.rec", recording);
  const types = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
  const server = http.createServer(({ url }, response) => {
    if (!files.has(url)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": types[path.extname(url)] ?? "application/octet-stream" }).end(fs.readFileSync(files.get(url)));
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
    browser,
    page,
    recording: "session.rec",
    key: (key) => page.keyboard.press(key),
    type: (text) => page.keyboard.type(text),
    click: (x, y) => page.mouse.click(x, y),
    shot: () => page.screenshot(),
    close: () => browser.close().then(() => server.close()),
  };
}

const testbed = await { native, web }[mode]();

async function until(what, test) {
  for (const start = Date.now(); !(await test()); await sleep(100)) {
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

/** Does something, and waits for a new line of the log. */
async function expect(line, act) {
  const seen = log.length;
  await act();
  await until(line, () => log.includes(line, seen));
}

/** Returns what is shown then. */
async function pause(label) {
  await testbed.key("p");
  let [last, stillSince] = [await view(label), Date.now()];
  await until("it pauses", async () => {
    const now = await view(label);
    if (!now.equals(last)) [last, stillSince] = [now, Date.now()];
    return Date.now() - stillSince > 2000;
  });
  return last;
}

async function moves(label) {
  let first;
  await until("it is drawn", async () => new Set((first = await view(label))).size > 12);
  await until("it moves", async () => !first.equals(await view(label)));
}

/** Types into the widget at a place. */
async function enter([x, y], text) {
  await testbed.click(x, y);
  await sleep(1500);
  await testbed.type(text);
  await sleep(500);
  await testbed.key("Enter");
}

async function inBothBuilds() {
  const [list, field] = [[100, 20], [100, 45]];
  await until("it starts", () => log.includes("opened 3d/rockslide"));
  await moves("first");
  await expect("opened 2d/wrecking_ball", () => enter(list, "2d wreck"));
  await testbed.key("2");
  await moves("ball");
  const paused = await pause("ball");
  await testbed.click(...list);
  await sleep(1000);
  await view("list");
  await testbed.click(900, 300);
  await sleep(1000);
  assert(paused.equals(await view("list-closed")), "the click that closes the list fires no tool");
  await testbed.click(900, 300);
  await until("a click makes a bullet", async () => !paused.equals(await view("bullet")));

  await expect(`opened ${testbed.recording}`, () => enter(field, testbed.recording));
  await testbed.key("r");
  await until("the recording is drawn", async () => new Set(await view("recording")).size > 12);
  await expect("error: cannot open index.html", () => enter(field, "index.html"));
  await sleep(1000);
  await view("message");
}

async function onTheWeb({ browser, page }) {
  const site = page.url().split("#")[0];
  await expect("opened 3d/car", () => page.goto(`${site}#3d/car`));
  await expect("opened 3d/car", () => page.reload());
  const pressF5 = () => canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "F5", code: "F5", cancelable: true }));
  assert(await page.evaluate(pressF5), "F5 is left to the browser");
  await expect("error: cannot open 3d/pour_1m", () => page.goto(`${site}#3d/pour_1m`));

  // A small window, since the graphics are emulated.
  await page.setViewportSize({ width: 640, height: 400 });
  await expect("opened 3d/rockslide", () => page.goto(`${site}#3d/rockslide`));
  await page.focus("canvas");
  await page.keyboard.press("h");
  const [start, names] = [log.length, new Set()];
  for (let name = "3d/rockslide"; !names.has(name); name = page.url().split("#")[1]) {
    names.add(name);
    const shot = await page.screenshot({ path: path.join(shots, `scene-${name.replace("/", "-")}.png`) });
    assert(new Set(PNG.sync.read(shot).data).size > 12, `${name} is drawn`);
    await page.keyboard.press("PageDown");
    await page.waitForURL((url) => url.hash !== `#${name}`);
  }
  assert(names.size > 80 && !/error|panicked/.test(log.slice(start)), `every scene opens\n${log.slice(start)}`);
  console.log(`web: all ${names.size} scenes open`);
  await page.close();

  const phone = await browser.newPage({ viewport: { width: 390, height: 700 }, deviceScaleFactor: 2 });
  await phone.goto(`${site}#3d/water`);
  await phone.waitForFunction(() => document.title.startsWith("3d/water") && canvas.width === 2 * 390);
  await phone.screenshot({ path: path.join(shots, "web-phone.png") });
  await phone.route("**/*.wasm", (route) => route.abort());
  await phone.reload();
  await phone.getByText("The testbed has stopped").waitFor();
  console.log("web: it is sharp at twice the density, and a failure shows");
}

try {
  await inBothBuilds();
  if (mode === "web") await onTheWeb(testbed);
} finally {
  await testbed.close();
}
