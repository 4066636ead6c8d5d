// Gathers the pages before the theme's scripts start, and reports once they have drawn everything.
(async () => {
  const book = document.querySelector(".gaai-book");
  const top = new URL(".", location.href).href;
  const site = gaaiBook.site.replace(/[^/]$/, "$&/");
  const LOCAL = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;
  const isPublic = (url) => !/^(file|blob|data|javascript|about):$/.test(url.protocol) && !LOCAL.test(url.hostname);
  const published = URL.canParse(site) && isPublic(new URL(site));
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const decoded = (text) => new URLSearchParams(`_=${text.replace(/[+&]/g, encodeURIComponent)}`).get("_");
  const keyOf = (url) => decoded(url.pathname).replace(/(\/index\.html|\/)$/, "");
  const words = (html) => make("template", { innerHTML: html }).content.textContent.trim();
  const SHORT = 200; // pixels, a fifth of a page
  const TALL = 570; // pixels: a diagram of this height has been shrunk to fit a page already
  const pages = new Map();
  const headings = [];
  const gaps = [];

  // Ids repeat from page to page, so whatever is linked to gets a new one.
  const targets = new Map();
  function idOf(element) {
    if (!targets.has(element)) targets.set(element, `gaai-to-${targets.size}`);
    return targets.get(element);
  }

  // The page is parsed apart from the document, where nothing loads until its addresses are mended.
  function read(part, number) {
    const range = new Range();
    range.selectNodeContents(make("template").content);
    const content = range.createContextualFragment(part.html);
    const base = new URL(part.url, top);
    for (const name of ["src", "poster", "data"]) {
      for (const each of content.querySelectorAll(`[${name}]`)) {
        if (URL.canParse(each.getAttribute(name), base)) each.setAttribute(name, new URL(each.getAttribute(name), base));
      }
    }
    for (const each of content.querySelectorAll("[loading]")) each.removeAttribute("loading");
    for (const each of content.querySelectorAll(".headerlink, details.gaai-plain, details.gaai-provenance > p")) each.remove();
    for (const each of content.querySelectorAll(".gaai-link")) each.removeAttribute("href");
    for (const each of content.querySelectorAll("input[type=radio]")) each.name += `-${number}`;
    for (const each of content.querySelectorAll("details")) {
      each.removeAttribute("name"); // of folds with one name, only one could be open
      each.open = true;
    }
    for (const each of content.querySelectorAll(".gaai-frame")) each.srcdoc += `<script>(${fitOwnFrame})()<\/script>`;
    for (const set of content.querySelectorAll(".tabbed-alternate")) unfoldTabs(set);
    if (!content.querySelector("h1")) content.prepend(make("h1", { textContent: part.title }));
    const section = make("section", { className: "gaai-chapter" });
    section.dataset.file = part.file;
    section.style.page = `gaai-${number}`;
    section.append(content);
    const footer = `@page gaai-${number} { @bottom-left { content: "${CSS.escape(part.title)}" } }`;
    document.head.append(make("style", { textContent: footer }));
    pages.set(keyOf(base), { section, base });
    return section;
  }

  function unfoldTabs(set) {
    const labels = set.querySelectorAll(":scope > .tabbed-labels > label");
    const blocks = [...set.querySelectorAll(":scope > .tabbed-content > .tabbed-block")];
    const inputs = set.querySelectorAll(":scope > input");
    set.replaceWith(
      ...blocks.map((block, index) => {
        const tab = make("div", { className: "gaai-tab", id: inputs[index].id });
        tab.append(make("p", { className: "gaai-tab-name", textContent: labels[index].textContent }), ...block.childNodes);
        return tab;
      }),
    );
  }

  // A link leads to its place in the book, or to the published site, or is no link.
  function relink(link, base) {
    const written = link.getAttribute("href");
    link.removeAttribute("href");
    if (!URL.canParse(written, base)) return;
    let url = new URL(written, base);
    if (url.origin === location.origin && written.startsWith("/") && URL.canParse(site)) url = new URL(written, site);
    if (site && url.href.startsWith(site)) url = new URL(top + url.href.slice(site.length));
    if (url.href.startsWith(top)) {
      const section = pages.get(keyOf(url))?.section;
      if (section) {
        const name = CSS.escape(decoded(url.hash.slice(1)));
        const named = name && section.querySelector(`#${name}, a[name="${name}"]`);
        return link.setAttribute("href", `#${idOf(named || section)}`);
      }
      if (published) url = new URL(site + url.href.slice(top.length));
    }
    if (isPublic(url)) link.setAttribute("href", url);
  }

  // Chromium names a place in the PDF only if a link leads there, so the lines that aren't shown are links too.
  function list(element, title, depth, kind) {
    const id = idOf(element);
    headings.push({ id, title, depth, is_section: kind === "section" });
    const line = make("a", { href: `#${id}`, className: `gaai-line-${kind}` });
    line.style.marginInlineStart = `${depth}em`;
    line.append(make("span", { textContent: title }), make("span", { textContent: gaaiBook.numbers[id] ?? "" }));
    book.querySelector(".gaai-contents").append(line);
  }

  function titleOf(heading) {
    const copy = heading.cloneNode(true);
    for (const each of copy.querySelectorAll("[hidden]")) each.remove();
    return copy.textContent.trim();
  }

  function gather() {
    for (const part of gaaiBook.parts) part.title = words(part.title);
    const sections = gaaiBook.parts.map((part, number) => "html" in part && read(part, number));
    for (const [number, { title, depth }] of gaaiBook.parts.entries()) {
      const section = sections[number];
      list(sections.slice(number).find(Boolean), title, depth, section ? "page" : "section");
      for (const heading of section ? section.querySelectorAll("h2[id], h3[id]") : []) {
        const below = heading.matches("h2") ? 1 : 2;
        list(heading, titleOf(heading), depth + below, below === 1 ? "heading" : "unlisted");
      }
    }
    for (const { section, base } of pages.values()) {
      for (const link of section.querySelectorAll("a[href], area[href]")) relink(link, base);
    }
    if (published) book.querySelector(".gaai-address").append(make("a", { href: site, textContent: site }));
    for (const link of book.querySelectorAll(".gaai-cover a[href]")) {
      if (!link.closest(".gaai-address")) relink(link, top);
    }
    for (const [element, id] of targets) element.id = id;
    book.append(...sections.filter(Boolean));
  }

  const fileOf = (element) => element.closest(".gaai-chapter").dataset.file;
  const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

  // The theme doesn't tell when its diagrams are drawn, so its calls to Mermaid are watched.
  async function diagrams() {
    const waiting = [...book.querySelectorAll("pre.mermaid")].map((each) => [each.textContent, fileOf(each)]);
    const render = window.mermaid.render;
    window.mermaid.render = async (id, source) => {
      try {
        const drawn = await render(id, source);
        const style = "svg { display: block; margin: auto; max-height: 190mm; zoom: var(--gaai-zoom, .8) }";
        return { ...drawn, svg: `${drawn.svg}<style>${style}</style>` };
      } catch (error) {
        const reason = error.message?.split("\n")[0] ?? "Mermaid could not be downloaded; install it with npm";
        gaps.push(`${waiting.find(([text]) => text === source)?.[1]}: a diagram is not drawn: ${reason}`);
        throw error;
      } finally {
        waiting.splice(waiting.findIndex(([text]) => text === source), 1);
      }
    };
    for (let quiet = 0, left; waiting.length && quiet < 1200; await pause(50)) {
      [quiet, left] = [left === waiting.length ? quiet + 1 : 0, waiting.length];
    }
    gaps.push(...waiting.map(([, file]) => `${file}: a diagram is not drawn: Mermaid did not answer for a minute`));
  }

  // A browser doesn't paint a frame that is out of sight.
  async function charts() {
    for (const chart of [...book.querySelectorAll(".gaai-chart")].filter((each) => each.clientWidth)) {
      for (let tries = 0; !chart.dataset.state && tries < 1200; tries++, await pause(50)) chart.scrollIntoView();
      if (chart.dataset.state === "drawn") continue;
      gaps.push(`${fileOf(chart)}: a chart is not drawn: ${chart.dataset.reason ?? "it did not answer for a minute"}`);
    }
  }

  async function pictures() {
    for (const picture of book.querySelectorAll(".gaai-chapter img[src]")) {
      while (!picture.complete) await pause(50);
      if (picture.naturalWidth || (await picture.decode().then(() => true, () => false))) continue;
      gaps.push(`${fileOf(picture)}: a picture did not load: ${picture.src.replace(top, "").slice(0, 200)}`);
    }
  }

  // This runs in an output's frame, which nothing outside can measure. It shrinks what is too wide, and tells the height.
  function fitOwnFrame() {
    addEventListener("message", ({ data }) => {
      if (data !== "gaaiFit") return;
      const root = document.documentElement;
      for (const each of document.body.querySelectorAll("*")) {
        const scrolls = /auto|scroll/.test(getComputedStyle(each).overflow);
        if (scrolls && each.scrollHeight > each.clientHeight) Object.assign(each.style, { height: "auto", maxHeight: "none" });
        if (scrolls) each.style.overflow = "visible";
      }
      if (root.scrollWidth > root.clientWidth) document.body.style.zoom = (0.97 * root.clientWidth) / root.scrollWidth;
      root.style.printColorAdjust = "exact";
      parent.postMessage({ gaaiWholeHeight: root.offsetHeight }, "*");
    });
  }

  async function frames() {
    for (const frame of book.querySelectorAll(".gaai-chapter iframe:not(.gaai-frame, .gaai-chart > *)")) {
      const inner = frame.contentDocument?.scrollingElement; // of the site's own pages alone
      if (inner?.scrollWidth > frame.clientWidth) frame.style.width = `${inner.scrollWidth + 20}px`;
      // A frame's zoom doesn't reach its content on paper.
      const { offsetWidth: width, offsetHeight: height } = frame;
      const scale = (frame.parentElement.clientWidth - 2) / width;
      if (scale <= 0 || scale > 0.99) continue;
      const margin = `0 ${width * (scale - 1)}px ${height * (scale - 1)}px 0`;
      Object.assign(frame.style, { display: "block", transform: `scale(${scale})`, transformOrigin: "0 0", margin });
    }
    const waiting = new Set(book.querySelectorAll(".gaai-frame"));
    addEventListener("message", ({ source, data }) => {
      const frame = [...waiting].find((each) => each.contentWindow === source);
      if (!frame || !Number.isFinite(data?.gaaiWholeHeight)) return;
      frame.style.minHeight = `${data.gaaiWholeHeight}px`; // on a screen, a long frame scrolls
      waiting.delete(frame);
    });
    for (let tries = 0; waiting.size && tries < 120; tries++) {
      for (const frame of waiting) frame.contentWindow.postMessage("gaaiFit", "*");
      await pause(250);
    }
    gaps.push(...[...waiting].map((frame) => `${fileOf(frame)}: a frame may be cut off: it did not tell its size`));
  }

  // One block that is wider than the paper would make Chromium shrink every page.
  function fit() {
    for (const formula of book.querySelectorAll("math:not([display=block])")) {
      if (formula.scrollWidth > book.clientWidth) shrink(formula);
    }
    for (const block of [...book.querySelectorAll("table, math[display=block]:not(.gaai-displayed > *), .gaai-displayed, .arithmatex")].reverse()) shrink(block);
    // Small scripts shrink less than the rest, and would push a number off the paper.
    for (const formula of book.querySelectorAll(".gaai-displayed[style]")) {
      for (let tries = 0; tries < 5 && formula.scrollWidth > formula.clientWidth; tries++) formula.style.zoom *= formula.clientWidth / formula.scrollWidth;
    }
    for (const chapter of book.querySelectorAll(".gaai-chapter")) [...chapter.children].forEach(fitRest);
  }

  function shrink(block) {
    const edge = block.closest(".gaai-chapter").getBoundingClientRect();
    const room = edge.width - 2 * Math.max(0, block.getBoundingClientRect().left - edge.left);
    const width = Math.max(block.scrollWidth, block.offsetWidth ?? 0);
    if (room > 0 && width > room + 1) block.style.zoom = room / width;
  }

  // Whatever else sticks out shrinks as a whole: a box of a fixed width, or one whose content stands side by side.
  function fitRest(block) {
    if (block.style?.zoom || block.clientWidth <= 1) return;
    const isStack = (each) => /^(block|flow-root|list-item)$/.test(getComputedStyle(each).display);
    const isBlock = (each) => !getComputedStyle(each).display.startsWith("inline");
    const sticksOut = block.getBoundingClientRect().right > block.closest(".gaai-chapter").getBoundingClientRect().right + 1;
    const holdsBlocks = isStack(block) && block.children.length && [...block.children].every(isBlock);
    if (sticksOut) return shrink(block);
    if (!holdsBlocks && block.scrollWidth > block.clientWidth + 1) return shrink(block);
    if (block instanceof HTMLElement) [...block.children].forEach(fitRest);
  }

  // A rule in CSS would also send a long block to a new page, and leave a gap before it.
  function keepShortBlocksWhole() {
    const blocks = book.querySelectorAll(".gaai-step, .gaai-view, .gaai-tab, .admonition, details, pre, table");
    for (const block of [...blocks].filter((each) => each.offsetHeight < SHORT)) block.style.breakInside = "avoid";
    for (const quiz of book.querySelectorAll(".quiz")) if (quiz.offsetHeight < 2 * SHORT) quiz.style.breakInside = "avoid";
    for (const block of book.querySelectorAll("figure, tr, form, .gaai-frame, .gaai-step:has(.mermaid)")) {
      const pictures = [...block.querySelectorAll("img, svg, .mermaid, .gaai-chart")].map((each) => each.getBoundingClientRect().height);
      if (block.offsetHeight - Math.max(0, ...pictures) >= SHORT) block.style.breakInside = "auto";
    }
  }

  // A diagram that doesn't fit on its page leaves a gap there, so it shrinks into that room while it can be read.
  // Nothing tells where the pages end, but columns of a page's height end at the same places.
  function closeGaps() {
    const height = book.querySelector(".gaai-cover").offsetHeight / 0.98;
    for (const chapter of book.querySelectorAll(".gaai-chapter:has(div.mermaid)")) {
      const style = chapter.style.cssText;
      Object.assign(chapter.style, { height: `${height}px`, columnWidth: `${chapter.clientWidth}px`, columnFill: "auto" });
      for (const diagram of chapter.querySelectorAll("div.mermaid")) {
        const place = diagram.getBoundingClientRect();
        if (place.top - chapter.getBoundingClientRect().top > SHORT || place.height > TALL) continue;
        const fitsBefore = (zoom) => {
          diagram.style.setProperty("--gaai-zoom", zoom);
          return Math.abs(diagram.getBoundingClientRect().left - place.left) > chapter.clientWidth / 2;
        };
        if (![0.7, 0.6, 0.5].some(fitsBefore)) diagram.style.removeProperty("--gaai-zoom");
      }
      chapter.style.cssText = style;
    }
  }

  let report = { headings, gaps };
  try {
    gather();
    matchMedia("print").addEventListener("change", ({ matches }) => matches && (fit(), closeGaps()));
    await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve, { capture: true, once: true }));
    await diagrams();
    await charts();
    await Promise.allSettled([pictures(), window.MathJax?.startup?.promise]);
    await pause(book.querySelector("iframe") ? 1000 : 50); // a frame tells its height when it has drawn
    await frames();
    if (book.querySelector("math")) await document.fonts.load('1em "gaai maths"').catch(() => {}); // before they are measured
    keepShortBlocksWhole();
  } catch (error) {
    report = { error: String(error) };
  }
  fetch("gaai-report", { method: "POST", body: JSON.stringify(report) });
})();
