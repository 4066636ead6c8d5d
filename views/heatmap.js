// Shows the chosen cell of views/heatmap.html. It judges nothing: verdicts and spans are in the page.
(() => {
  const CELL = ".heatmap-grid td[data-note]";
  const cellsOf = (row) => [...row.querySelectorAll("td[data-note]")];
  const columnOf = (cell) => cellsOf(cell.parentElement).indexOf(cell);

  // Spans count code points, as Python does.
  function marked(text, spans) {
    const characters = [...text];
    const nodes = [];
    let done = 0;
    for (const span of spans) {
      const [start, end] = span.split("-").map(Number);
      const mark = document.createElement("mark");
      mark.textContent = characters.slice(start, end).join("");
      nodes.push(characters.slice(done, start).join(""), mark);
      done = end;
    }
    return [...nodes, characters.slice(done).join("")];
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
    answer.replaceChildren(...marked(source.querySelector(".marked-text").textContent, spans));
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
