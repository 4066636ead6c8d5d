// Tables that sort and filter. Events are delegated, so instant navigation needs no new set-up.
(() => {
  document.documentElement.classList.add("gaai-js");
  const collator = new Intl.Collator("en", { numeric: true });

  function compare(one, other) {
    const difference = one && other ? Number(one) - Number(other) : NaN;
    return Number.isNaN(difference) ? collator.compare(one, other) : difference;
  }

  document.addEventListener("click", ({ target }) => {
    const header = target.closest(".gaai-table > thead th");
    if (!header) return;
    const ascending = header.getAttribute("aria-sort") !== "ascending";
    for (const cell of header.parentElement.cells) cell.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const body = header.closest("table").tBodies[0];
    const text = (row) => row.cells[header.cellIndex].textContent;
    body.append(...[...body.rows].sort((a, b) => compare(text(a), text(b)) * (ascending ? 1 : -1)));
  });

  document.addEventListener("input", ({ target }) => {
    const filter = target.closest(".gaai-filter");
    if (!filter) return;
    const words = target.value.toLowerCase().split(/\s+/);
    const rows = [...filter.parentElement.querySelector("tbody").rows];
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
      row.hidden = !words.every((word) => text.includes(word));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    filter.querySelector("[role=status]").textContent = target.value ? `${shown} of ${rows.length} rows` : "";
  });

  // A sandboxed frame tells its height.
  addEventListener("message", ({ source, data }) => {
    const frame = [...document.querySelectorAll(".gaai-frame")].find((each) => each.contentWindow === source);
    if (frame && data?.gaaiHeight > 0) frame.style.height = `${Math.min(data.gaaiHeight, 2000)}px`;
  });

  // The preview's badge leads from problem to problem, into folds and tabs too.
  let visited = 0;
  document.addEventListener("click", ({ target }) => {
    if (!target.closest("button.gaai-badge")) return;
    const problems = document.querySelectorAll(".gaai-problems > .admonition");
    const problem = problems[visited++ % problems.length];
    for (let outer = problem; outer; outer = outer.parentElement) {
      if (outer.matches("details")) outer.open = true;
      if (outer.matches(".tabbed-block")) {
        outer.closest(".tabbed-set").querySelectorAll(":scope > input")[[...outer.parentElement.children].indexOf(outer)].click();
      }
    }
    problem.scrollIntoView();
  });

  // Material leaves these without the names and the focus that a keyboard or a screen reader needs.
  function label() {
    document.querySelector(".md-search[role=dialog]")?.setAttribute("aria-label", "Search");
    for (const box of document.querySelectorAll(".md-typeset__scrollwrap")) box.tabIndex = 0;
  }
  window.document$?.subscribe(() => setTimeout(label));
})();
