// Floats a list beside its box, in the top layer, where nothing can clip or cover it.

const GAP = 2;
const MARGIN = 8;
const LEAST_WIDTH = 220;

/** All outside a modal dialog is inert, and a press outside a popover closes it. */
function hostOf(input) {
  const root = input.getRootNode();
  return input.closest("dialog, [popover], [role=dialog], [aria-modal=true]") ?? root.body ?? root;
}

class Popup {
  #input; #list; #holder; #watcher;
  #frame = null;

  /** `onLost` is called when the box has been scrolled out of sight, hidden or removed. */
  constructor(input, list, onLost) {
    this.#input = input;
    this.#list = list;
    // It is far from the box's own landmark, where the site's rules for menus would reach it.
    this.#holder = create("querygram-popup", { role: "region", "aria-label": list.ariaLabel }, list);
    this.#holder.style.position = "fixed";
    this.#watcher = new IntersectionObserver((changes) => changes.at(-1).isIntersecting || onLost());
  }

  open() {
    if (this.#frame !== null) return this.#place();
    for (const look of Object.entries(lookOf(this.#input))) this.#list.style.setProperty(...look);
    hostOf(this.#input).append(this.#holder);
    this.#list.showPopover();
    this.#watcher.observe(this.#input);
    this.#follow();
  }

  close() {
    cancelAnimationFrame(this.#frame);
    this.#frame = null;
    this.#watcher.disconnect();
    this.#holder.remove();
  }

  // No event tells that an element has moved, and CSS anchors don't know of a phone's keyboard.
  #follow() {
    this.#place();
    this.#frame = requestAnimationFrame(() => this.#follow());
  }

  #place() {
    const [list, view, box] = [this.#list, visualViewport, this.#input.getBoundingClientRect()];
    const zoom = list.currentCSSZoom ?? 1;
    const above = box.top - view.offsetTop - MARGIN;
    const below = view.offsetTop + view.height - box.bottom - MARGIN;
    const pageWidth = document.documentElement.clientWidth;
    const width = Math.min(Math.max(box.width, LEAST_WIDTH), pageWidth);
    const { direction } = getComputedStyle(this.#input);
    const left = Math.max(0, Math.min(direction === "rtl" ? box.right - width : box.left, pageWidth - width));
    Object.assign(list.style, { direction, left: `${left / zoom}px`, width: `${width / zoom}px` });
    const opensUp = list.scrollHeight * zoom > below && above > below;
    Object.assign(list.style, {
      top: `${(opensUp ? box.top - GAP : box.bottom + GAP) / zoom}px`,
      maxHeight: `${(opensUp ? above : below) / zoom}px`,
      translate: opensUp ? "0 -100%" : "none",
    });
  }
}
