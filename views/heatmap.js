// Shows the chosen cell of views/heatmap.html. It judges nothing: verdicts and spans are in the page.
(() => {
  const CELL = ".heatmap-grid td[data-note]";
  const cellsOf = (row) => [...row.querySelectorAll("td[data-note]")];
  const columnOf = (cell) => cellsOf(cell.parentElement).indexOf(cell);

  // Spans count the code points of the exact text, as Python does. The drawn answer is that text less its
  // Markdown, so each of its characters is the next like one there.
  function marked(figure, spans) {
    const exact = [...figure.querySelector(".marked-text").textContent];
    const ranges = spans.map((span) => span.split("-").map(Number));
    const drawn = figure.querySelector(".marked-answer").cloneNode(true);
    const walker = document.createTreeWalker(drawn, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    let next = 0;
    for (const text of texts) {
      const nodes = [];
      for (const character of text.data) {
        if (character.trim()) next = exact.indexOf(character, next) + 1 || next;
        const at = character.trim() ? next - 1 : next;
        if (character === "\n" || !ranges.some(([start, end]) => start <= at && at < end)) nodes.push(character);
        else if (nodes.at(-1) instanceof Element) nodes.at(-1).textContent += character;
        else nodes.push(Object.assign(document.createElement("mark"), { textContent: character }));
      }
      text.replaceWith(...nodes);
    }
    drawn.normalize();
    return [...drawn.childNodes, figure.querySelector("details").cloneNode(true)];
  }

  function choose(cell) {
    const heatmap = cell.closest(".heatmap");
    for (const other of cell.closest("table").querySelectorAll("td[tabindex]")) {
      if (other !== cell) other.tabIndex = -1;
    }
    heatmap.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    cell.tabIndex = 0;
    cell.setAttribute("aria-selected", "true");

    const row = cell.parentElement;
    const note = JSON.parse(row.dataset.notes)[cell.dataset.note];
    const passes = cell.matches(".heatmap-x, .heatmap-o");
    const source = heatmap.querySelectorAll(".heatmap-answers figure")[columnOf(cell)];
    const verdict = document.createElement("b");
    verdict.textContent = passes ? "pass" : note;
    heatmap.querySelector(".heatmap-verdict").replaceChildren(
      `The checks of “${row.cells[0].textContent}” on the answer to `,
      `“${source.querySelector("figcaption").textContent}”: `,
      verdict,
    );
    const answer = heatmap.querySelector(".heatmap-answer");
    const spans = passes && note ? note.split(" ") : [];
    answer.replaceChildren(...marked(source, spans));
    answer.hidden = false;
    answer.scrollTop = Math.max(0, (answer.querySelector("mark")?.offsetTop ?? 0) - answer.clientHeight / 2);
  }

  function enter(cell) {
    choose(cell);
    cell.focus({ preventScroll: true });
    cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function neighbour(cell, event) {
    const row = cell.parentElement;
    const rows = row.parentElement.rows;
    const cells = cellsOf(row);
    const inColumn = (other) => (other ? cellsOf(other)[columnOf(cell)] : cell);
    return {
      ArrowLeft: cells[columnOf(cell) - 1] ?? cell,
      ArrowRight: cells[columnOf(cell) + 1] ?? cell,
      ArrowUp: inColumn(row.previousElementSibling),
      ArrowDown: inColumn(row.nextElementSibling),
      Home: cells[0],
      End: cells.at(-1),
      PageUp: inColumn(rows[0]),
      PageDown: inColumn(rows[rows.length - 1]),
      Enter: cell,
      " ": cell,
    }[event.key];
  }

  document.addEventListener("click", (event) => {
    const cell = event.target.closest?.(CELL);
    if (cell) enter(cell);
  });

  document.addEventListener("keydown", (event) => {
    const cell = event.target.closest?.(CELL);
    const next = cell && !event.altKey && !event.metaKey && neighbour(cell, event);
    if (!next) return;
    event.preventDefault();
    enter(next);
  });

  // The choice follows the reader to the other reading, if that one has the row.
  document.addEventListener("change", (event) => {
    const heatmap = event.target.closest?.(".heatmap");
    const chosen = heatmap?.querySelector("[aria-selected]");
    if (!chosen) return;
    const map = heatmap.querySelector(`[data-reading="${event.target.value}"]`);
    const same = map.querySelector(`[data-prompt="${chosen.parentElement.dataset.prompt}"]`);
    choose(cellsOf(same ?? map.querySelector("[data-prompt]"))[columnOf(chosen)]);
  });
})();
