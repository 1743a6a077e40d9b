// The player in a dialog, and keeping the reader's place on the page behind it.
// The address alone says which match is open, as in #match-17 or #match-17&frame=200.
// The page supplies `findMatch`, which gives the match at an address, and a remark on it.

const dialog = byId("player");
const parseAddress = () => location.hash.match(/^(#match-\d[\w+-]*)(?:&frame=(\d+))?$/) ?? [];
const sections = () => [...document.querySelectorAll("main details")];
const linksTo = (hash) => [...document.querySelectorAll("main a")].filter((link) => link.hash === hash);
let frameTimer, scrollTimer;
let isClosedByAddress = false;

/** Each entry of the browser's history holds its place, so that it survives a reload. */
function remember(changes, address) {
  history.replaceState({ ...history.state, ...changes }, "", address);
}

function rememberSections() {
  const open = sections().flatMap((it, index) => (it.open ? [it.id || index] : []));
  if (!history.state || String(open) !== String(history.state.open)) remember({ open });
}

function restoreSections() {
  const open = history.state?.open;
  if (open) sections().forEach((it, index) => (it.open = open.includes(it.id || index)));
}

function restoreScroll() {
  scrollTo(0, history.state?.top ?? scrollY);
}

async function openMatch(hash, frame) {
  restoreScroll();
  const isStillWanted = () => parseAddress()[1] === hash;
  const { match, remark } = await findMatch(hash);
  if (!isStillWanted()) return;
  const autoplay = frame === undefined && !matchMedia("(prefers-reduced-motion)").matches;
  await player.open(match, { remark, autoplay, frame: Number(frame ?? 0), onStop: showFrameInAddress });
  if (!isStillWanted()) return;
  if (!dialog.open) dialog.showModal();
  byId(byId("controls").hidden ? "close" : "play").focus({ preventScroll: true });
}

/** Browsers limit how often the address may change, so this waits for the frame to rest. */
function showFrameInAddress(frame) {
  const [before, hash] = parseAddress();
  clearTimeout(frameTimer);
  frameTimer = setTimeout(() => {
    if (location.hash === before) remember({}, frame ? `${hash}&frame=${frame}` : hash);
  }, 300);
}

function followAddress() {
  const [, hash, frame] = parseAddress();
  if (hash) return openMatch(hash, frame);
  player.close();
  isClosedByAddress ||= dialog.open;
  dialog.close();
  if (!history.state) return arrive();
  restoreScroll();
  const { opener } = history.state;
  if (!opener) return;
  linksTo(opener.hash)[opener.index]?.focus({ preventScroll: true });
  remember({ opener: null });
}

/** At an address that is new to the history, open the section that it names. */
function arrive() {
  const section = document.querySelector("details:target");
  if (section) openSection(section);
  rememberSections();
  remember({ top: scrollY });
}

function openSection(section) {
  section.open = true;
  section.querySelector("summary").focus({ preventScroll: true });
  section.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  remember({ top: scrollY });
  // A link to the address that the page already has is no news to the browser.
  if (link.hash === location.hash) return arrive();
  if (!link.hash.startsWith("#match-")) return;
  event.preventDefault();
  remember({ opener: { hash: link.hash, index: linksTo(link.hash).indexOf(link) } });
  history.pushState({ open: history.state.open, top: scrollY, isFromThePage: true }, "", link.hash);
  followAddress();
});

/** Closing a match is going back, unless it was the way into the page. */
dialog.addEventListener("close", () => {
  // This event comes a moment late, by when the reader may have opened another match.
  const isByReader = !isClosedByAddress;
  isClosedByAddress = false;
  if (!isByReader || dialog.open || !parseAddress().length) return;
  player.close();
  if (history.state?.isFromThePage) history.back();
  else history.pushState({ open: history.state?.open, top: scrollY }, "", location.href.split("#")[0]);
});
byId("close").addEventListener("click", () => dialog.close());

// Selecting text and letting go beyond the edge also counts as a click on the backdrop.
let backdropTouches = 0;
dialog.addEventListener("pointerdown", ({ target }) => (backdropTouches = Number(target === dialog)));
dialog.addEventListener("pointerup", ({ target }) => (backdropTouches += target === dialog));
dialog.addEventListener("click", ({ target }) => target === dialog && backdropTouches === 2 && dialog.close());

document.addEventListener("toggle", () => history.state && rememberSections(), true);
addEventListener("scroll", () => {
  clearTimeout(scrollTimer);
  scrollTimer = setTimeout(() => history.state && remember({ top: scrollY }), 300);
});
// A scroll that is still to be remembered belongs to the entry that the reader has just left.
addEventListener("popstate", () => clearTimeout(scrollTimer));
// Left to itself, the browser would jump to the section in the address on going back.
history.scrollRestoration = "manual";
addEventListener("hashchange", followAddress);
restoreSections();
addEventListener("load", followAddress);
