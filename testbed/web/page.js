// Ties the testbed to its page: the address names the scene, and loading and failure show.
// The testbed reports through its log, and is told what to open by a dropped file that has a name and no bytes.
"use strict";

const notice = document.getElementById("status");
let hasFailed = false;

function fail(cause) {
  if (hasFailed) return;
  hasFailed = true;
  const restart = Object.assign(document.createElement("a"), { href: location.pathname, text: "Start again" });
  notice.replaceChildren(`The testbed has stopped: ${cause}`, document.createElement("br"), restart);
  notice.hidden = false;
}

function openAddress() {
  // Percent signs stay: a scene's name has none, and a recording's address needs them.
  const files = [{ name: location.hash.slice(1), arrayBuffer: () => new ArrayBuffer(0) }];
  window.ondrop({ preventDefault() {}, dataTransfer: { files } });
}

importObject.env.console_info = (pointer) => {
  const line = UTF8ToString(pointer);
  console.info(line);
  if (line === "ready") {
    setTimeout(openAddress);
    addEventListener("hashchange", openAddress);
    notice.hidden = true;
  } else if (line.startsWith("opened ")) {
    const name = line.slice("opened ".length);
    history.replaceState(null, "", `#${name}`);
    document.title = `${name} - Rockslide`;
  }
};

// gl.js reads a clock of whole milliseconds, which is too coarse for a step.
importObject.env.now = () => performance.now() / 1000;

// gl.js catches what goes wrong as it loads, and only logs that.
const logError = console.error;
console.error = (...words) => (logError(...words), words[0] instanceof Error && fail(words[0].message));
addEventListener("error", (event) => fail(event.message));
canvas.addEventListener("webglcontextlost", () => fail("the browser took its graphics away"));
canvas.addEventListener("contextmenu", (event) => event.preventDefault());

// Function keys and shortcuts are the browser's.
const isBrowsers = (event) => /^F\d+$/.test(event.key) || event.ctrlKey || event.metaKey;
addEventListener("keydown", (event) => isBrowsers(event) && event.stopPropagation(), { capture: true });

load("rockslide-testbed.wasm");
