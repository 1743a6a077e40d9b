// Getting around the report.

const { matches, seesEverything } = JSON.parse(byId("data").textContent);

function findMatch(hash) {
  const [number] = hash.match(/\d+/);
  const match = matches[hash] ?? { title: `Match ${number}`, about: "", verdict: "", seats: [] };
  const elsewhere = ` To watch it, run this in the folder of the results: aig replay . --match ${number}`;
  const remark = match.replay ? "" : `This page cannot play this match.${seesEverything ? elsewhere : ""}`;
  return { match, remark };
}

/** A table is one stop for the Tab key, and the arrow keys move among its links. */
function moveByArrows(table) {
  let current = table.querySelector("td a");
  if (!current) return;
  for (const link of table.querySelectorAll("a")) link.tabIndex = link === current ? 0 : -1;
  table.addEventListener("focusin", ({ target }) => {
    current.tabIndex = -1;
    (current = target).tabIndex = 0;
  });
  table.addEventListener("keydown", (event) => {
    const moves = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
    if (!(event.key in moves) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [down, across] = moves[event.key];
    let cell = current.closest("td, th");
    do {
      cell = table.rows[cell.parentElement.rowIndex + down]?.cells[cell.cellIndex + across];
    } while (cell && !cell.querySelector("a"));
    cell?.querySelector("a").focus();
  });
}
document.querySelectorAll("table.arrows").forEach(moveByArrows);

/** A table that scrolls sideways cannot have a sticky heading, so the script moves it down. */
function keepHeadingInView(table) {
  addEventListener("scroll", () => {
    const { top, height } = table.getBoundingClientRect();
    const lowest = height - 2 * table.tHead.offsetHeight;
    table.style.setProperty("--shift", `${Math.max(Math.min(-top - 1, lowest), 0)}px`);
  });
}
document.querySelectorAll("#grid table").forEach(keepHeadingInView);

/** Phones hide their scroll bars, so a table that is too wide says so. */
function showSidewaysHints(boxes) {
  const fits = boxes.map((box) => box.scrollWidth <= box.clientWidth + 1);
  boxes.forEach((box, index) => (box.previousElementSibling.hidden = fits[index]));
}
const scrollers = [...document.querySelectorAll(".scroller")];
const widths = new ResizeObserver((changes) => showSidewaysHints(changes.map((it) => it.target)));
for (const box of scrollers) {
  box.before(element("p", { className: "quiet on-screen sideways", hidden: true }, "Scroll sideways for more →"));
  widths.observe(box);
}
// The observer may first report after the reader's place is restored, and a hint would then shift it.
showSidewaysHints(scrollers);

const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe" };

/** The words and numbers in a text, in lower case and without accents. */
function wordsOf(text) {
  const plain = text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "");
  return plain.replace(/./g, (letter) => PLAIN_LETTERS[letter] ?? letter).match(/\p{L}+|\p{N}+/gu) ?? [];
}

/** The links that fit best: by the whole name, or else by whole words, or else by parts of words. */
function search(typed, links) {
  const wanted = wordsOf(typed);
  const words = (link) => wordsOf(`${link.textContent} ${link.dataset.id ?? ""}`);
  // Student1 is not a part of Student14.
  const isPart = (part, word) => (/\d/.test(part) ? word === part : word.includes(part));
  const tests = [
    (link) => link.textContent.toLowerCase() === typed.toLowerCase(),
    (link) => wanted.length && wanted.every((it) => words(link).includes(it)),
    (link) => wanted.length && wanted.every((it) => words(link).some((word) => isPart(it, word))),
  ];
  return tests.map((test) => links.filter(test)).find((found) => found.length) ?? [];
}

/** What is found is listed as the reader types. Enter goes to it, if there is only one. */
function offerSearch(input) {
  const links = [...document.querySelectorAll("#standings td a, #class td a")];
  const answer = element("p", { id: "found", role: "status" });
  input.closest("nav").after(answer);
  input.hidden = false;
  input.addEventListener("input", () => {
    const typed = input.value.trim();
    const found = typed ? search(typed, links) : [];
    const shown = found.slice(0, 12).map((it) => element("a", { href: it.hash }, it.textContent));
    const more = found.length - shown.length;
    const hint = seesEverything ? "" : " Entrants have aliases here: yours is on your private page.";
    answer.replaceChildren(...shown, more ? `and ${more} more` : "");
    if (typed && !found.length) answer.append(`Nobody here is called “${typed}”.${hint}`);
  });
  input.addEventListener("keydown", (event) => {
    const [first, second] = answer.querySelectorAll("a");
    if (event.key !== "Enter" || !first) return;
    event.preventDefault();
    if (second) first.focus();
    else first.click();
  });
}
if (byId("find")) offerSearch(byId("find"));
