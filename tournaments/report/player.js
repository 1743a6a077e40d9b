// The page's player. Whatever an entrant wrote reaches the page only as textContent.

const LOG_LINES = 4;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const dialog = byId("player");
const scrubber = byId("scrubber");

let film = null;
let frame = 0; // Between two stills, it has a fraction.
let playing = false;
let drawnAt = 0;

const lastFrame = () => film.stills.at(-1).frame;
const stillIndex = () => film.stills.findLastIndex((still) => still.frame <= frame);

function line(text, colour = "") {
  const element = document.createElement("div");
  element.textContent = text;
  element.style.color = colour;
  return element;
}

function show() {
  const index = stillIndex();
  const [still, next] = film.stills.slice(index, index + 2);
  const share = next && film.glides ? (frame - still.frame) / (next.frame - still.frame) : 0;
  const picture = share ? between(still, next, share) : still;
  paint(dialog.querySelector("canvas"), picture, next ? "" : film.verdict);

  scrubber.value = still.frame;
  byId("play").textContent = playing ? "Pause" : "Play";
  byId("frame").textContent = `frame ${still.frame} of ${lastFrame()}`;
  const seats = film.players.map(({ name, colour, score }, seat) =>
    line(`${name}: ${next ? still.commands[seat] : score}`, colour),
  );
  byId("seats").replaceChildren(...seats);
  const latest = film.log.filter(([when]) => when <= still.frame).slice(-LOG_LINES);
  const log = latest.map(([when, seat, text]) => line(`${when}: ${text}`, film.players[seat]?.colour));
  byId("log").replaceChildren(...log);
}

function tick(now) {
  if (film && playing) {
    const seconds = Math.min((now - drawnAt) / 1000, 0.1) * byId("speed").value;
    frame = Math.min(frame + seconds / film.seconds, lastFrame());
    playing = frame < lastFrame();
    show();
  }
  drawnAt = now;
  requestAnimationFrame(tick);
}

function stopAt(place) {
  frame = place;
  playing = false;
  show();
}

function step(stills) {
  stopAt(film.stills[stillIndex() + stills]?.frame ?? frame);
}

function togglePlay() {
  if (frame === lastFrame()) frame = 0;
  playing = !playing;
  show();
}

async function openMatch(match, title, facts, entrants) {
  const names = entrants.map((place) => data.arguments[place]).join(" ");
  const commands = [`${data.command} --match ${match}`];
  if (names) commands.push(`${data.command} ${/(^| )'?-/.test(names) ? "-- " : ""}${names}`);
  film = match in data.films ? await develop(data.films[match]) : null;
  byId("title").textContent = title;
  byId("facts").textContent = facts;
  byId("commands").textContent = commands.join("\n");
  byId("film").hidden = !film;
  byId("absent").hidden = Boolean(film);
  if (!dialog.open) dialog.showModal();
  if (film) {
    scrubber.max = lastFrame();
    frame = 0;
    playing = !matchMedia("(prefers-reduced-motion)").matches;
    byId("play").focus({ preventScroll: true });
    show();
  }
}

function choose(element) {
  const match = element.dataset.match;
  if (element.tagName !== "TD") return openMatch(match, `Match ${match}`, "", []);
  const [row, column] = [element.parentElement.sectionRowIndex, element.cellIndex - 1];
  const facts = `${data.names[row]}: ${element.title}. Match ${match} is typical.`;
  return data.scenarios
    ? openMatch(match, `${data.names[row]} · ${data.scenarios[column]}`, facts, [row])
    : openMatch(match, `${data.names[row]} v ${data.names[column]}`, facts, [row, column]);
}

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-match]")) choose(target);
  if (target.matches("#standings a")) document.querySelector(target.hash).open = true;
});
byId("cross").addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target.matches("[data-match]")) choose(target);
});
dialog.addEventListener("keydown", (event) => {
  const stills = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (film && stills && event.target !== byId("speed")) {
    event.preventDefault();
    step(stills);
  }
});
dialog.addEventListener("close", () => (playing = false));
scrubber.addEventListener("input", () => stopAt(Number(scrubber.value)));
byId("back").addEventListener("click", () => step(-1));
byId("forward").addEventListener("click", () => step(1));
byId("play").addEventListener("click", togglePlay);
addEventListener("resize", () => film && dialog.open && show());
requestAnimationFrame(tick);
