/** Defines `<scoplab-playground>`. Everything else is fetched when one comes into view. */

const TAG = "scoplab-playground";

/**
 * The playground lies beside this script, unless a bundler has taken the script into an app.
 * Not `new URL(".", import.meta.url)`, which bundlers take for an asset.
 */
const FOLDER = /^(https?:.*\/)scoplab-playground\.js(\?|$)/.exec(import.meta.url)?.[1];

class ScoplabPlayground extends HTMLElement {
  #started = false;
  readonly #observer = new IntersectionObserver(
    (entries) => entries.some(({ isIntersecting }) => isIntersecting) && this.#start(),
    { rootMargin: "200px" },
  );

  connectedCallback(): void {
    if (!this.#started) this.#observer.observe(this);
  }

  disconnectedCallback(): void {
    this.#observer.disconnect();
  }

  async #start(): Promise<void> {
    if (this.#started) return;
    this.#started = true;
    this.#observer.disconnect();
    const { mountElement } = await import("./mount.tsx");
    const site = this.getAttribute("playground") ?? FOLDER;
    await mountElement(this, site === undefined ? null : new URL(site, document.baseURI));
  }
}

/** Markdown tools can give a fenced block a class and `data-` attributes, but no element around it. */
function wrapMarkedBlocks(): void {
  for (const marked of document.querySelectorAll<HTMLElement>(".scoplab")) {
    const block = marked.closest("pre") ?? (marked.querySelector("pre") && marked);
    if (!block || block.closest(TAG)) continue;
    const element = document.createElement(TAG);
    for (const { dataset } of [block, ...block.querySelectorAll("code")]) {
      for (const [name, value = ""] of Object.entries(dataset)) element.setAttribute(name, value);
    }
    block.before(element);
    element.append(block);
  }
}

if (!customElements.get(TAG)) customElements.define(TAG, ScoplabPlayground);
if (document.readyState === "loading") addEventListener("DOMContentLoaded", wrapMarkedBlocks);
else wrapMarkedBlocks();
