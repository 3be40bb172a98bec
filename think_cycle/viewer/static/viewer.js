// Keeps a page up to date, and adds keyboard shortcuts. Every page works without it.
"use strict";

const POLL_MILLISECONDS = 1000;
const content = document.getElementById("content");
const status = document.getElementById("status");
let version = content.dataset.version;

function say(text, tone) {
  if (status.textContent !== text) {
    status.textContent = text;
    status.className = `small quiet ${tone}`;
  }
}

// A reader must not lose their place: focus, opened details and scrolled boxes carry over by id.
function replaceContent(fresh) {
  const focused = content.contains(document.activeElement) && document.activeElement.id;
  const details = [...content.querySelectorAll("details[id]")].map(({ id, open }) => [id, { open }]);
  const boxes = [...content.querySelectorAll(".scroll, pre[id]")].map(({ id, scrollTop }) => [id, { scrollTop }]);
  content.replaceChildren(...fresh.childNodes);
  for (const [id, state] of [...details, ...boxes]) Object.assign(document.getElementById(id) ?? {}, state);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.href, { headers: version ? { "If-None-Match": version } : {} });
  if (response.status === 403) return say("The viewer was restarted; open its new address", "bad");
  if (response.status === 404) return say("This session is gone", "bad");
  if (response.ok) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById("content");
    if (!fresh.isEqualNode(content)) replaceContent(fresh);
    document.title = page.title;
    version = response.headers.get("ETag");
  } else if (response.status !== 304) {
    return say("The data cannot be read", "bad");
  }
  say("Live", "good");
}

async function follow() {
  if (!getSelection().isCollapsed) say("Paused while text is selected", "caution");
  else if (!document.hidden) await refresh().catch(() => say("The viewer has stopped", "bad"));
  setTimeout(follow, POLL_MILLISECONDS);
}

function move(by) {
  const stops = [...content.querySelectorAll(".row, .step")];
  const place = stops.indexOf(document.activeElement);
  stops[place < 0 ? 0 : place + by]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const search = document.getElementById("search");
  if (event.target === search) {
    if (event.key === "Escape") search.blur();
  } else if (event.key === "/" && search) {
    event.preventDefault();
    search.focus();
    search.select();
  } else if (event.key === "j" || event.key === "k") {
    move(event.key === "j" ? 1 : -1);
  }
});

if (version !== undefined) follow();
