const byId = (id) => document.getElementById(id);
const sections = [...document.querySelectorAll("section")];
const links = [...document.querySelectorAll("nav a")];
const menus = [...document.querySelectorAll("header details")];
const hasAddress = location.protocol !== "about:"; // in a notebook, the address is the notebook's
let position = 0;
let timer = null;

// Only the ASCII style has alternative layouts, since its frames cannot reflow.
const layouts = JSON.parse(byId("layouts")?.textContent ?? "null");
const frames = sections.map((section) => section.querySelector("figure pre"));
const fullFrames = frames.map((frame) => frame?.innerHTML);
const [FULL, PORTRAIT, LANDSCAPE] = [0, 1, 2];
const MIN_CELL_WIDTH = 8.5; // pixels, at a font size of 14

function setLayout(index, layout) {
  const frame = frames[index];
  if (!frame || Number(frame.dataset.layout ?? FULL) === layout) return;
  const rowIndices = layouts.forPhones[sections[index].id][layout - 1];
  frame.dataset.layout = layout;
  frame.innerHTML = layout === FULL ? fullFrames[index] : rowIndices.map((row) => layouts.rows[row]).join("");
  frame.style.setProperty("--columns", layouts.sizes[layout][0]);
  frame.style.setProperty("--lines", layouts.sizes[layout][1]);
}

function chooseLayout() {
  if (innerHeight <= 480 && innerWidth > innerHeight) return LANDSCAPE;
  return innerWidth < Math.min(layouts.sizes[FULL][0], 80) * MIN_CELL_WIDTH ? PORTRAIT : FULL;
}

const getLinkIndex = (link) => sections.indexOf(byId(link.getAttribute("href").slice(1)));

function showSlide(index) {
  position = Math.max(0, Math.min(sections.length - 1, index));
  if (layouts) setLayout(position, chooseLayout());
  // The browser's search also looks into sections that are hidden until found.
  sections.forEach((section, other) => (section.hidden = other !== position && "until-found"));
  const currentLink = links.findLast((link) => getLinkIndex(link) <= position);
  links.forEach((link) => (link.ariaCurrent = link === currentLink ? "true" : null));
  byId("slider").value = position + 1;
  byId("label").textContent = `${sections[position].id} of ${sections.at(-1).id}`;
}

function pausePlayback() {
  clearTimeout(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function goToSlide(index, historyMethod = "pushState") {
  pausePlayback();
  showSlide(index);
  const fragment = `#${sections[position].id}`;
  if (hasAddress && location.hash !== fragment) history[historyMethod](null, "", fragment);
}

function playFromSlide(index) {
  goToSlide(index, "replaceState");
  if (position === sections.length - 1) return;
  byId("play").textContent = "Pause";
  timer = setTimeout(() => playFromSlide(position + 1), 1000 * sections[position].dataset.seconds);
}

function togglePlayback() {
  if (timer) pausePlayback();
  else playFromSlide((position + 1) % sections.length);
}

function showSlideInAddress() {
  pausePlayback();
  showSlide(sections.indexOf(byId(location.hash.slice(1))));
}

function closeMenus() {
  menus.forEach((menu) => (menu.open = false));
}

function focusCurrentLink() {
  if (byId("contents").open) links.find((link) => link.ariaCurrent).focus();
}

function moveLinkFocus(offset) {
  const index = links.indexOf(document.activeElement) + offset;
  links[Math.max(0, Math.min(links.length - 1, index))].focus();
}

/** Scroll the first part of the slide that has more to show in `direction`, and return whether one did. */
function scrollSlide(direction) {
  return [...sections[position].querySelectorAll(".words, .table, .panels")].some((element) => {
    const previousTop = element.scrollTop;
    element.scrollBy(0, (direction * element.clientHeight) / 2);
    return Math.abs(element.scrollTop - previousTop) > 1;
  });
}

const edgeOffsets = { Home: -Infinity, End: Infinity };
const slideOffsets = { ...edgeOffsets, ArrowRight: 1, " ": 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
const linkOffsets = { ...edgeOffsets, ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8 };
const menuKeys = { c: byId("contents"), "?": byId("keys") };
addEventListener("keydown", (event) => {
  const { key } = event;
  const pressesControl = key === " " && event.target.closest?.("button, summary");
  if (event.ctrlKey || event.metaKey || event.altKey || pressesControl) return;
  if (byId("contents").open && key in linkOffsets) moveLinkFocus(linkOffsets[key]);
  else if (key in slideOffsets) goToSlide(position + slideOffsets[key]);
  else if (key === "ArrowDown" || key === "ArrowUp") {
    if (!scrollSlide(linkOffsets[key])) goToSlide(position + 2 * linkOffsets[key]);
  } else if (key in menuKeys) {
    menuKeys[key].open = !menuKeys[key].open;
    focusCurrentLink();
  } else if (key === "p") togglePlayback();
  else if (key === "Escape") {
    closeMenus();
    pausePlayback();
  } else return;
  event.preventDefault();
});
addEventListener("pointerdown", (event) => event.target.closest("details") || closeMenus());
addEventListener("popstate", showSlideInAddress);
addEventListener("resize", () => showSlide(position));
addEventListener("beforeprint", () => sections.forEach((_, index) => setLayout(index, FULL)));
addEventListener("afterprint", () => showSlide(position));
sections.forEach((section, index) => section.addEventListener("beforematch", () => goToSlide(index)));
byId("contents").addEventListener("toggle", () => links.includes(document.activeElement) || focusCurrentLink());
for (const link of links) {
  link.onclick = (event) => {
    event.preventDefault();
    closeMenus();
    goToSlide(getLinkIndex(link));
  };
}
byId("back").onclick = () => goToSlide(position - 1);
byId("next").onclick = () => goToSlide(position + 1);
byId("play").onclick = togglePlayback;
byId("slider").max = sections.length;
byId("slider").oninput = (event) => goToSlide(event.target.value - 1, "replaceState");
document.body.classList.add("stepping");
byId("keys").hidden = document.querySelector("footer").hidden = false;
showSlideInAddress();
