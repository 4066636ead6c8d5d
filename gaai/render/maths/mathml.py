"""What is done with math-core's MathML: mending it, numbering its rows, and reading it as a line of text."""

import re
from xml.etree.ElementTree import Element, SubElement

_TALL = {"mfrac", "mtable", "munder", "munderover", "msqrt", "mroot", "menclose", "mphantom"}
_LARGE_OPERATOR = re.compile("[∏-∑∫-∳⋀-⋃⨀-⨜]")
_SIDES = {"mover": "top", "munder": "bottom"}
_RAISED = dict(zip("0123456789+−=()nitkxT′″*∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵗᵏˣᵀ′″**", strict=True))
_LOWERED = dict(zip("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))
_ACCENTS = dict(zip("ˆ¯˜~˙¨", "\u0302\u0304\u0303\u0303\u0307\u0308", strict=True))
_INVISIBLE = re.compile("[\u2061-\u2064\ufe00\ufe01]")


def mend(element: Element) -> None:
    """Change an element that Chromium would draw otherwise than TeX does."""
    if element.tag == "mtable" and len(element):
        _square(element)
    elif element.tag in _SIDES and element[1].text == "\u0332":  # an overline would be invisible
        side, element.tag = _SIDES[element.tag], "mrow"
        element.attrib = {"style": f"border-{side}:.05em solid;padding-{side}:.12em;margin-{side}:.05em"}
        element.remove(element[1])
    elif element.tag in ("msub", "msup", "msubsup") and element[0].get("minsize"):
        row = Element("mrow")  # a bracket gets its size only among other symbols
        row.extend([element[0], Element("mn")])
        element[0] = row
    elif _is_bracketed(element) and not any(map(_is_tall, element.iter())):
        for bracket in (element[0], element[-1]):  # or they would take the width of the largest brackets
            bracket.set("stretchy", "false")


def _is_bracketed(element: Element) -> bool:
    return element.tag == "mrow" and len(element) > 1 and element[0].tag == element[-1].tag == "mo"


def _is_tall(element: Element) -> bool:
    is_nested = element.tag in ("msup", "msubsup") and any(len(script) for script in element[1:])
    is_sized = "minsize" in element.attrib or "height" in element.attrib
    return element.tag in _TALL or is_nested or is_sized or bool(_LARGE_OPERATOR.match(element.text or ""))


def _square(table: Element) -> None:
    """A last \\\\ starts no row, and a rule spans all columns however short its row is."""
    width = max(map(len, table))
    for row in table:
        rule = re.search("border-top:[^;]*;", row[0].get("style", "")) if len(row) else None
        while rule and len(row) < width:
            SubElement(row, "mtd", style=rule[0])
    if len(table) > 1 and not any(len(cell) for cell in table[-1]):
        if rule:
            table.set("style", table.get("style", "") + rule[0].replace("top", "bottom"))
        table.remove(table[-1])


def number_rows(table: Element, numbers: dict[int, str]) -> None:
    """Centre a table between two more columns, the last of which has the numbers."""
    table.set("style", "width: 100%")
    width = max(map(len, table))
    for at, row in enumerate(table):
        row.extend([Element("mtd") for _ in range(width - len(row))])
        row.insert(0, Element("mtd", style="width: 50%"))
        last = SubElement(row, "mtd", style="width: 50%;text-align: right;justify-items: end;")
        if at in numbers:
            SubElement(last, "mtext", {"class": "gaai-tag"}).text = numbers[at]


def linear(element: Element) -> str:
    """MathML as one line of plain text, such as x² or (a+b)/2."""
    parts = [linear(child) for child in element]
    match element.tag:
        case "mrow" if element.get("style", "").startswith("border-top"):
            return _closed(parts[0]) + "\u0305"
        case "math" | "mrow" if len(parts) > 1:
            parts = [f"({each})" if element[at].tag == "mfrac" else each for at, each in enumerate(parts)]
        case "mfrac":
            return ("/" if element.get("linethickness") != "0" else " ").join(map(_closed, parts))
        case "msqrt" | "mroot":
            return (_script(parts[1], "^") if parts[1:] else "") + f"√{_closed(parts[0])}"
        case "mover" | "munder" if element.get("accent") or element.get("accentunder"):
            return parts[0] + _ACCENTS.get(parts[1], parts[1])
        case "msup" | "mover":
            return parts[0] + _script(parts[1], "^")
        case "msub" | "munder" | "msubsup" | "munderover":
            return parts[0] + "".join(map(_script, parts[1:], "_^"))
        case "mtable" | "mtr":
            return ("; " if element.tag == "mtable" else " ").join(parts)
    return _INVISIBLE.sub("", (element.text or "") + "".join(parts) + (element.tail or ""))


def _closed(text: str) -> str:
    return text if re.fullmatch(r"\w*|.|\(.*\)", text) else f"({text})"


def _script(text: str, sign: str) -> str:
    small = _RAISED if sign == "^" else _LOWERED
    if set(text) <= set(small):
        return "".join(small[each] for each in text)
    return f"{sign}({text})" if len(text) > 1 else sign + text
