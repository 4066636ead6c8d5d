// Shows the question of a prompt's number on hover or focus. It lies outside the tables, which would clip it.
(() => {
  const tip = Object.assign(document.createElement("div"), { className: "prompt-tip", role: "tooltip" });
  const questionOf = (link) => link && document.getElementById(link.getAttribute("aria-describedby"));

  function show({ target }) {
    if (target === tip) return;
    const link = target.closest?.("a.prompt-number");
    const question = questionOf(link);
    if (!question) return tip.remove();
    tip.textContent = question.textContent;
    document.body.append(tip);
    const box = link.getBoundingClientRect();
    const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
    tip.style.left = `${scrollX + Math.max(8, Math.min(box.left, room))}px`;
    tip.style.top = `${scrollY + box.bottom}px`;
  }

  document.addEventListener("pointerover", show);
  document.addEventListener("focusin", show);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && tip.remove());

  // The row may be folded away, or filtered out.
  document.addEventListener("click", ({ target }) => {
    tip.remove();
    const question = questionOf(target.closest?.("a.prompt-number"));
    if (!question) return;
    question.parentElement.hidden = false;
    question.closest("details")?.setAttribute("open", "");
  }, true);
})();
