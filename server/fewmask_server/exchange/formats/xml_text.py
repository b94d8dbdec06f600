"""Writing XML."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n'
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def add_children(parent: Element, **texts: object) -> Element:
    for tag, text in texts.items():
        SubElement(parent, tag).text = str(text)
    return parent


def to_text(element: Element) -> str:
    indent(element)
    return _FORBIDDEN.sub("\ufffd", tostring(element, encoding="unicode")) + "\n"


def number_text(value: float) -> str:
    """Exact, and without `.0`."""
    return repr(float(value)).removesuffix(".0")
