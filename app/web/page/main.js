// Show the screen that the address names.
import { $, call, tell } from "./common.js";
import "./extract.js";
import { openEditor } from "./label.js";
import { refresh } from "./workspace.js";

const hasWorkspace = (await call("GET", "health")).workspace;
for (const link of document.querySelectorAll("[data-workspace]")) link.hidden = !hasWorkspace;

async function route() {
  const links = [...document.querySelectorAll("nav a:not([hidden])")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    $(link.hash).hidden = link !== current;
    link.toggleAttribute("aria-current", link === current);
  }
  try {
    if (hasWorkspace) await refresh();
    if (current.hash === "#label") await openEditor();
  } catch (error) {
    tell(error.message, true);
  }
}

$("#message button").onclick = () => tell("");
addEventListener("hashchange", route);
route();
