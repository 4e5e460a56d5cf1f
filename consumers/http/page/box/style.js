// How the floating list looks: like its box, whatever the site does to other lists.

// These selectors weigh as much as eight tag names and no class. So they beat a site's `nav ul li`,
// and lose to any rule that names `.querygram-list`.
const weighed = (selector) => `:where(${selector}):not(q q q q q q q q)`;

const STYLE = `
  ${weighed(".querygram-list, .querygram-list *, .querygram-status")} { all: unset; }
  ${weighed(".querygram-list, .querygram-list li")}::before,
  ${weighed(".querygram-list, .querygram-list li")}::after { content: none; }
  ${weighed(".querygram-list")} { display: block; position: fixed; box-sizing: border-box;
    padding: 4px; overflow-y: auto; overscroll-behavior: contain; pointer-events: auto;
    background: var(--querygram-ground); color: var(--querygram-ink);
    font: var(--querygram-size)/1.3 var(--querygram-font); text-align: start; text-indent: 0;
    text-transform: none; white-space: normal;
    border: 1px solid #8886; border-radius: 8px; box-shadow: 0 6px 20px #0003; }
  ${weighed(".querygram-list > li")} { display: flex; align-items: baseline; gap: .4em;
    padding: .45em .6em; border-radius: 5px; cursor: pointer; overflow-wrap: anywhere; }
  ${weighed(".querygram-list > li:hover")} { background: #8882; }
  ${weighed(".querygram-list > [aria-selected=true]")} { background: #8883;
    outline: 1px solid; outline-offset: -1px; }
  ${weighed(".querygram-list :is([dir], bdi)")} { unicode-bidi: isolate; }
  ${weighed(".querygram-list b")} { font-weight: bold; }
  ${weighed(".querygram-list > li:has(.querygram-category)")} { padding-inline-start: 1.6em; }
  ${weighed(".querygram-category")} { font-style: italic; }
  ${weighed(".querygram-list .querygram-note")} { flex: none; margin-inline-start: auto; font-size: .8em; }
  ${weighed(".querygram-remove")} { flex: none; margin: -.45em -.6em; margin-inline-start: 0;
    padding: .45em .8em; border-radius: 5px; }
  ${weighed(".querygram-remove")}::before { content: "×"; }
  ${weighed(".querygram-remove:hover")} { background: #8884; }
  ${weighed(".querygram-status")} { position: fixed; top: 0; width: 1px; height: 1px;
    overflow: hidden; clip-path: inset(50%); white-space: nowrap; }`;

// A constructed sheet, unlike a <style>, is allowed under a strict Content-Security-Policy.
const sheet = new CSSStyleSheet();
sheet.replaceSync(STYLE);

function addStyle(root) {
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
}

/** The colour of these laid over one another, as [r, g, b]. A canvas reads every CSS notation. */
function mixed(...colours) {
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  for (const colour of colours) {
    pixel.fillStyle = colour;
    pixel.fillRect(0, 0, 1, 1);
  }
  return [...pixel.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}

/** Luminance plus 0.05: the ratio of two is their contrast, as WCAG defines it. */
function brightness(colour) {
  const [r, g, b] = colour.map((v) => (v <= 10 ? v / 3294.6 : ((v / 255 + 0.055) / 1.055) ** 2.4));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
}

const isDark = (colour) => brightness(colour) < 0.23;

/** The box's font and colours, as custom properties. */
function lookOf(input) {
  const { color, fontFamily, fontSize } = getComputedStyle(input);
  const layers = [];
  for (let node = input; node; node = node.parentElement ?? node.getRootNode().host) {
    layers.unshift(getComputedStyle(node).backgroundColor);
  }
  const ground = mixed(isDark(mixed("gray", color)) ? "white" : "#121212", ...layers);
  const ink = mixed(`rgb(${ground})`, color);
  const contrast = brightness(ink) / brightness(ground);
  // Pale text, or text meant for a picture behind the box, gives way to black or white.
  const isReadable = Math.max(contrast, 1 / contrast) >= 6;
  return {
    "--querygram-ground": `rgb(${ground})`,
    "--querygram-ink": isReadable ? `rgb(${ink})` : isDark(ground) ? "white" : "black",
    "--querygram-font": fontFamily,
    "--querygram-size": `clamp(13px, ${fontSize}, 20px)`,
  };
}
