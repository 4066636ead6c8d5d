import nbformat
import pytest


@pytest.mark.slow
def test_a_formula_stays_in_its_sentence(course, visit, publish):
    cell = nbformat.v4.new_markdown_cell("*Take* $z = x$ *as given*.")
    course.write("lessons/n.ipynb", nbformat.writes(nbformat.v4.new_notebook(cells=[cell])).encode())
    course.configure(notebooks=["lessons/n.ipynb"])
    course.accept("n")
    address = publish(course)
    parts = visit(f"{address}lessons/n/").locator("article p :is(em, math)").all()
    before, formula, after = (part.bounding_box() for part in parts)
    assert before["x"] < formula["x"] < after["x"] < formula["x"] + formula["width"] + 20
