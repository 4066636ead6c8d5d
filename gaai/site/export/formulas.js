// Draws the formulas that the pages had when they were exported. For others, load MathJax or KaTeX instead.
(() => {
  const drawn = new Map(Object.entries(FORMULAS));
  function draw() {
    for (const formula of document.querySelectorAll(".arithmatex")) {
      if (drawn.has(formula.textContent)) formula.innerHTML = drawn.get(formula.textContent);
    }
  }
  draw();
  window.document$?.subscribe(draw);
})();
