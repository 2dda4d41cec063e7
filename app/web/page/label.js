// Correct one pre-labelled sample at a time. Positions count code points; a span is [start, end, label].
import { $, action, call, colour, element, tell } from "./common.js";
import { addTerm, refresh, workspace } from "./workspace.js";

const person = (sessionStorage.person ??= crypto.getRandomValues(new Uint32Array(2)).join("-"));
const visited = JSON.parse(sessionStorage.visited ?? "[]");
let sample = null;
let characters = [];
let spans = [];
let undoing = [];
let caret = 0;
let anchor = null; // The other end of the selection, if there is one. Both ends are inside it.
let dragging = false;

const selection = () => (anchor === null ? null : [Math.min(anchor, caret), Math.max(anchor, caret) + 1]);
const spanAt = (position) => spans.find(([start, end]) => start <= position && position < end);
const target = () => selection() ?? spanAt(caret)?.slice(0, 2) ?? null;

function drawSelection() {
  const [start, end] = selection() ?? [0, 0];
  $("#text").querySelectorAll("[data-at]").forEach((cell, at) => {
    cell.className = start <= at && at < end ? "chosen" : at === caret ? "caret" : "";
  });
}

function draw() {
  const cells = (start, end) => characters.slice(start, end).map((c, i) => element("span", { "data-at": start + i }, c));
  const parts = [];
  let position = 0;
  for (const [start, end, label] of spans) {
    parts.push(cells(position, start), element("mark", { class: colour(label), "data-label": label }, cells(start, end)));
    position = end;
  }
  $("#text").replaceChildren(element("div", {}, parts.flat(), cells(position, characters.length)));
  $("#undo").disabled = !undoing.length;
  drawSelection();
  $("#text").focus();
}

function show(next) {
  sample = next;
  sessionStorage.visited = JSON.stringify(visited);
  undoing = [];
  $("#editor").hidden = !sample;
  $("#nothing").hidden = Boolean(sample);
  $("#back").disabled = !visited.length;
  if (!sample) return;
  [characters, spans, caret, anchor] = [Array.from(sample.text), sample.spans, 0, null];
  const tags = [sample.held_out && "留出：只用于检验", { done: "已保存过", skipped: "跳过的" }[sample.state]];
  $("#sample-name").textContent = `病历 ${sample.name}`;
  $("#sample-tags").replaceChildren(...tags.filter(Boolean).map((tag) => element("span", { class: "tag" }, tag)));
  $("#before").textContent = sample.before;
  $("#after").textContent = sample.after;
  draw();
}

function drawPalette() {
  const buttons = workspace.labels.map((label, index) =>
    element("button", { class: colour(label), click: () => mark(label) }, `${label} `, index < 9 ? element("kbd", {}, index + 1) : ""),
  );
  $("#palette").replaceChildren(...buttons);
}

// Give the selection a label, or with none remove what it touches.
function mark(label) {
  if (!target()) return tell("请先选中文字，或点一个实体。");
  const [start, end] = target();
  undoing.push(spans);
  spans = spans.filter(([first, last]) => last <= start || end <= first);
  if (label) spans = [...spans, [start, end, label]].sort((a, b) => a[0] - b[0]);
  [caret, anchor] = [end - 1, null];
  draw();
}

function undo() {
  spans = undoing.pop() ?? spans;
  draw();
}

function choose(span) {
  if (span) [anchor, caret] = [span[0], span[1] - 1];
  drawSelection();
}

function move(step, extend) {
  anchor = extend ? (anchor ?? caret) : null;
  caret = Math.max(0, Math.min(characters.length - 1, caret + step));
  drawSelection();
}

async function advance() {
  show(await call("POST", "workspace/next", { person }));
  refresh().catch(() => {});
}

const finish = (state) =>
  action(async () => {
    try {
      await call("PUT", `workspace/samples/${sample.id}`, { version: sample.version, state, spans });
    } catch (error) {
      if (error.status !== 409) throw error;
      const mine = spans;
      show(await call("GET", `workspace/samples/${sample.id}`));
      undoing.push(mine);
      draw();
      throw new Error(`${error.message}现在显示的是对方的版本；按“撤销”可找回你的，再保存即可覆盖。`);
    }
    visited.push(sample.id);
    undoing = [];
    await advance();
  });
const save = finish("done");
const mayLeave = () => !undoing.length || confirm("放弃这一条尚未保存的修改吗？");
const leave = action(async () => {
  if (!mayLeave()) return;
  visited.push(sample.id);
  await advance();
});
const skip = (event) => (sample.state === "done" ? leave : finish("skipped"))(event);
const back = action(async () => {
  if (!visited.length || !mayLeave()) return;
  show(await call("GET", `workspace/samples/${visited.pop()}`));
});

async function term() {
  const chosen = target();
  const words = chosen ? characters.slice(...chosen).join("") : "";
  const added = await addTerm(words, chosen && spanAt(chosen[0])?.[2]);
  if (added?.term === words) mark(added.label);
  $("#text").focus();
}

const positionOf = (event) => {
  const cell = event.target.closest("[data-at]") ?? event.target.closest("mark")?.lastChild;
  return cell ? Number(cell.dataset.at) : null;
};
$("#text").onmousedown = (event) => {
  const at = positionOf(event);
  [dragging, anchor, caret] = [at !== null, at, at ?? caret];
  drawSelection();
};
$("#text").onmouseover = (event) => {
  if (!dragging) return;
  caret = positionOf(event) ?? caret;
  drawSelection();
};
document.addEventListener("mouseup", () => {
  if (dragging && anchor === caret) choose(spanAt(caret));
  dragging = false;
});

// By the key's place, so that a Chinese input method does not get in the way.
document.addEventListener("keydown", (event) => {
  if ($("#label").hidden || $("dialog[open]") || event.altKey) return;
  if (event.code === "KeyB" && !event.ctrlKey && !event.metaKey) return back(event);
  if (!sample || document.body.classList.contains("waiting")) return;
  const digit = workspace.labels[Number(event.code.match(/^(?:Digit|Numpad)([1-9])$/)?.[1]) - 1];
  const enter = event.target.closest("button, a") ? null : () => event.repeat || save();
  const keys = event.ctrlKey || event.metaKey ? { KeyZ: undo } : {
    ArrowLeft: () => move(-1, event.shiftKey),
    ArrowRight: () => move(1, event.shiftKey),
    ArrowUp: () => choose(spans.findLast(([, end]) => end <= (target()?.[0] ?? caret))),
    ArrowDown: () => choose(spans.find(([start]) => start >= (selection()?.[1] ?? caret))),
    Escape: () => move(0, false),
    Delete: () => mark(null),
    Backspace: () => mark(null),
    Enter: enter,
    NumpadEnter: enter,
    KeyS: () => event.repeat || skip(),
    KeyT: action(term),
    ...(digit && { [event.code]: () => mark(digit) }),
  };
  if (!keys[event.code]) return;
  event.preventDefault();
  keys[event.code]();
});

// The second half of a double click would finish the next sample unread.
$("#save").onclick = (event) => event.detail > 1 || save(event);
$("#skip").onclick = (event) => event.detail > 1 || skip(event);
$("#remove").onclick = () => mark(null);
$("#undo").onclick = undo;
$("#back").onclick = back;
$("#add-term").onclick = action(term);
addEventListener("beforeunload", (event) => undoing.length && event.preventDefault());
addEventListener("labels", drawPalette);

export async function openEditor() {
  if (sample && undoing.length) $("#text").focus();
  else await advance();
}
