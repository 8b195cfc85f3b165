"use strict";

const table = document.querySelector("table");
const repositories = [...table.tBodies];
const headings = [...table.tHead.rows[0].cells];
const bars = [...document.querySelectorAll(".chart button")];
const search = document.getElementById("search");
const statusChoice = document.getElementById("status");
const collator = new Intl.Collator("en", { numeric: true });
let codemod = "";

const cellText = (repository, column) => repository.rows[0].cells[column].textContent.trim();
const lists = (words, word) => !word || words.split(" ").includes(word);

function filter() {
  const wanted = search.value.trim().toLowerCase();
  for (const repository of repositories) {
    repository.hidden = !(
      cellText(repository, 0).toLowerCase().includes(wanted) &&
      lists(repository.dataset.states, statusChoice.value) &&
      lists(repository.dataset.codemods, codemod)
    );
  }
  const shown = repositories.filter((repository) => !repository.hidden).length;
  document.getElementById("shown").value =
    `${shown} of ${repositories.length} shown${codemod && `, with ${codemod}`}`;
}

function sortBy(heading) {
  const descending = heading.ariaSort
    ? heading.ariaSort === "ascending"
    : heading.classList.contains("number");
  for (const other of headings) other.removeAttribute("aria-sort");
  heading.ariaSort = descending ? "descending" : "ascending";
  const key = (repository) => cellText(repository, heading.cellIndex);
  const sign = descending ? -1 : 1;
  table.append(...[...repositories].sort((a, b) => sign * collator.compare(key(a), key(b))));
}

// Colouring waits for the first look, so that a page with hundreds of diffs opens at once.
function colour(diff) {
  const lines = diff.textContent.split("\n");
  const startsFile = (at) =>
    ["--- ", "+++ ", "@@ "].every((mark, step) => lines[at + step]?.startsWith(mark));
  diff.replaceChildren();
  for (let at = 0; at < lines.length; at++) {
    const line = diff.appendChild(document.createElement("div"));
    if (startsFile(at)) {
      line.className = "file";
      line.textContent = lines[++at].replace(/^\+\+\+ ("?)b\//, "$1");
    } else {
      line.className = { "+": "added", "-": "removed", "@": "hunk" }[lines[at][0]] ?? "";
      line.textContent = lines[at];
    }
  }
}

function toggle(repository) {
  const [summary, detail] = repository.rows;
  const diff = detail.querySelector(".diff");
  if (diff && !diff.childElementCount) colour(diff);
  detail.hidden = !detail.hidden;
  summary.querySelector("button").ariaExpanded = String(!detail.hidden);
}

function chooseCodemod(bar) {
  codemod = codemod === bar.dataset.codemod ? "" : bar.dataset.codemod;
  for (const other of bars) other.ariaPressed = String(other.dataset.codemod === codemod);
  filter();
}

for (const bar of bars) bar.addEventListener("click", () => chooseCodemod(bar));
for (const heading of headings) heading.addEventListener("click", () => sortBy(heading));
for (const repository of repositories) {
  repository.querySelector("button").addEventListener("click", () => toggle(repository));
}
search.addEventListener("input", filter);
statusChoice.addEventListener("change", filter);
filter();
