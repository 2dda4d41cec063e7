// The workspace's progress, exports, imports, labels and lexicon.
import { $, action, ask, call, colour, download, element, tell, uploadQuery } from "./common.js";

export const workspace = { labels: [] };
const ACTIONS = { force: "强制", hint: "提示", block: "屏蔽" };
let polling;

function chart(rounds, finished) {
  const points = rounds.filter((round) => round.f1 !== null);
  if (!points.length) return element("p", { class: "hint" }, "还没有分数。留出的病历有了标注并训练一次之后，这里会画出曲线。");
  const most = Math.max(...points.map((point) => point.characters));
  const low = Math.min(90, Math.floor(Math.min(...points.map((point) => point.f1)) / 10) * 10);
  const x = (characters) => 50 + (780 * characters) / most;
  const y = (f1) => 235 - (210 * (f1 - low)) / (100 - low);
  const grid = [0, 1, 2, 3, 4, 5].flatMap((step) => {
    const f1 = low + ((100 - low) * step) / 5;
    return [
      element("line", { x1: 50, x2: 830, y1: y(f1), y2: y(f1), stroke: "#e5e8ee" }),
      element("text", { x: 42, y: y(f1) + 4, "text-anchor": "end" }, String(f1)),
      element("text", { x: 50 + 156 * step, y: 256, "text-anchor": "middle" }, `${Math.round((most * step) / 5)} 字`),
    ];
  });
  const line = points.map((point) => `${x(point.characters)},${y(point.f1)}`).join(" ");
  const dots = points.map((point) => {
    const fill = finished && point.held_out === points.at(-1).held_out ? "#1f5fb0" : "#fff";
    return element("circle", { cx: x(point.characters), cy: y(point.f1), r: 4, stroke: "#1f5fb0", fill });
  });
  const curve = element("polyline", { points: line, fill: "none", stroke: "#1f5fb0", "stroke-width": 2 });
  return element("svg", { viewBox: "0 0 870 270", role: "img", "aria-label": "F1 与已标注字数" }, grid, curve, dots);
}

function setLabels(labels) {
  return call("PUT", "workspace/labels", { labels, expected: workspace.labels }).finally(refresh);
}

function draw({ counts, rounds, terms, labels, busy, problem }) {
  const f1 = rounds.at(-1)?.f1?.toFixed(1) ?? "–";
  const heldOut = `${counts.held_out_done} / ${counts.held_out_done + counts.held_out_open}`;
  const numbers = { 病历: counts.notes, 已标注: counts.done + counts.held_out_done, 待标注: counts.open + counts.held_out_open, 已跳过: counts.skipped + counts.held_out_skipped, 其中留出: heldOut, "最新 F1": f1 };
  $("#numbers").replaceChildren(
    ...Object.entries(numbers).map(([name, value]) => element("div", { class: "card" }, name, element("b", {}, String(value)))),
  );
  $("#status").textContent = `已标注 ${counts.done + counts.held_out_done} 条 · ${busy ? "后台计算中…" : (problem ?? `F1 ${f1}`)}`;
  $("#chart").replaceChildren(chart(rounds, !counts.held_out_open));

  const remover = (name, work) => element("button", { type: "button", class: "quiet", "aria-label": `删除${name}`, click: action(work) }, "×");
  $("#labels").replaceChildren(
    ...labels.map((label) =>
      element("span", { class: `tag ${colour(label)}` }, label, remover(label, () => setLabels(labels.filter((other) => other !== label)))),
    ),
  );
  const rows = terms.map(({ term, label, action: effect }) => {
    const remove = remover(term, () => call("PUT", "workspace/terms", { term, action: null }).then(refresh));
    return element("tr", {}, [term, label, ACTIONS[effect], remove].map((cell) => element("td", {}, cell)));
  });
  $("#terms").replaceChildren(
    rows.length ? element("div", { class: "scroll" }, element("table", {}, rows)) : element("p", { class: "hint" }, "还没有词条。标注时选中文字按 T 即可加入。"),
  );
}

export async function refresh() {
  const latest = await call("GET", "workspace");
  const labelsChanged = JSON.stringify(latest.labels) !== JSON.stringify(workspace.labels);
  if (JSON.stringify(latest) !== JSON.stringify(workspace.latest)) draw(latest);
  Object.assign(workspace, { labels: latest.labels, latest });
  if (labelsChanged) dispatchEvent(new Event("labels"));
  clearTimeout(polling);
  if (latest.busy) polling = setTimeout(() => refresh().catch(() => {}), 700);
}

export async function addTerm(term, label) {
  const form = $("#term-dialog form");
  form.elements.label.replaceChildren(...["", ...workspace.labels].map((name) => element("option", { value: name }, name)));
  form.elements.action.onchange = () => (form.elements.label.required = form.elements.action.value !== "block");
  form.elements.action.onchange();
  form.elements.term.value = term;
  if (label) form.elements.label.value = label;
  document.body.classList.remove("waiting");
  const given = await ask($("#term-dialog"));
  if (!given) return;
  if (given.action === "block") given.label = "";
  await call("PUT", "workspace/terms", given);
  tell(given.action === "hint" ? "已加入词表，下次训练时生效。" : "已加入词表，从下一条起生效。");
  await refresh();
  return given;
}

$("#import-form").onsubmit = action(async () => {
  const file = $("#import-file").files[0];
  const result = await call("POST", `workspace/notes?${uploadQuery($("#import-form"), file)}`, file);
  const passed = result.passed ? `；${result.passed} 份为空或已经导入过，没有再导入` : "";
  tell([`已导入 ${result.added} 份病历${passed}。`, ...result.warnings].join("\n"), Boolean(result.warnings.length));
  $("#import-file").value = "";
  await refresh();
});
$("#label-form").onsubmit = action(async () => {
  await setLabels([...workspace.labels, $("#new-label").value]);
  $("#new-label").value = "";
});
$("#new-term").onclick = action(() => addTerm(""));
$("#train").onclick = action(() => call("POST", "workspace/train").then(refresh));
$("#reopen").onclick = action(() => call("POST", "workspace/reopen").then(refresh));
for (const button of document.querySelectorAll("[data-export]")) {
  button.onclick = action(() => download("GET", `workspace/export/${button.dataset.export}`));
}
