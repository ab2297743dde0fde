"""Converting reports in HTML or RTF, as information systems export them, to plain text."""

import html
import re
from functools import cache
from html.entities import html5
from typing import TYPE_CHECKING

from mrg.core.errors import MrgError

if TYPE_CHECKING:
    from inscriptis.model.config import ParserConfig

_ESCAPED_BREAK = re.compile(r"\\\.(?:br|sp\d?)\\|(?:\\X0D\\)?\\X0A\\|\\X0D(?:0A)?\\|_x000D_(?:\r?\n|_x000A_)?|_x000A_")
"""A line break as HL7 and Excel write it."""
_WRITTEN_BREAK = re.compile(r"\\n(?=[A-Z][A-Za-z ]{2,30}:)|[a-z]\.(?:\\r)?\\n[A-Z\d]")
"""A backslash and an n for a line break, before a heading or between sentences."""
_RTF_START = re.compile(r"(?=\{\\rtf)")
_RTF_STRUCK = re.compile(
    r"\\(?:striked?|deleted)1?(?![a-z\d])"
    r"(?:[^{}\\]|\\(?!(?:striked?|deleted)0|plain)(?s:.)|\{(?:[^{}\\]|\\(?s:.))*+\})*+"
)
"""Struck-out text, up to where the strike or its group ends. The converter would keep a retracted "No"."""
_BLOCKS = "p|br|hr|div|h[1-6]|ul|ol|li|dl|dt|dd|table|tr|td|th|pre|blockquote|center|section|article|header|footer"
_INLINE = "a|b|i|u|em|strong|span|font|sub|sup|small|big|mark|code|tt|ins|del|strike|label"
_OTHERS = r"s|head|title|meta|link|style|script|xml|img|thead|tbody|tfoot|caption|col|colgroup|main|nav|wbr|\w+:\w+"
_ATTRIBUTES = r"""(?:\s+(?:[\w:-]++\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']++)|nowrap|noshade|compact|hidden))*+\s*/?>"""
_HTML = re.compile(rf"</?(?:{_BLOCKS}|html|body){_ATTRIBUTES}|</(?:{_INLINE})\s*>", re.IGNORECASE)
_BLOCK = re.compile(rf"</?(?:{_BLOCKS}){_ATTRIBUTES}", re.IGNORECASE)
_BREAK = re.compile(r"<br\s*/?>(?:[ \t]*\r?\n)?", re.IGNORECASE)
_FRAME = re.compile(rf"</?(?:html|body){_ATTRIBUTES}|<(?:\?xml|!doctype)[^<>]*>", re.IGNORECASE)
"""Tags that are taken off, since a parser discards what follows a document's end, such as an addendum."""
_LESS_THAN = re.compile(rf"<(?!!--|!\[(?:if|endif)|/?(?:{_BLOCKS}|{_INLINE}|{_OTHERS}){_ATTRIBUTES})", re.IGNORECASE)
"""A sign that opens no tag, as in "<a centimetre". A parser would discard the text up to the next ">"."""
_PREFORMATTED = "//*[ancestor::*[self::pre or contains(translate(@style, ' ', ''), 'white-space:pre')][1]]"
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}\d{0,2}|#\d{2,6}|#x[\da-fA-F]{1,5});")
_INVISIBLE = str.maketrans({"\xa0": " ", "\u2011": "-", "\xad": None, "\u200b": None, "\0": None, "\r": "\n"})
_LAYERS = 4
"""The most times that a text is taken to be wrapped, as HTML is when an export escapes its tags."""


def plain_text(text: str) -> str:
    """Convert a text in HTML or RTF to plain text. Any other, even with "<5 mm" or "a < b > c", stays as it is."""
    for _ in range(_LAYERS):
        if (converted := _unwrapped(text)) == text:
            break
        lines = converted.replace("\r\n", "\n").translate(_INVISIBLE).split("\n")
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(line.strip() for line in lines)).strip()
    return text


def _unwrapped(text: str) -> str:
    """Take off one layer of markup."""
    if "{\\E\\rtf" in text:  # HL7 escapes the backslash.
        return text.replace("\\E\\", "\\")
    if ("\\" in text or "_x000" in text) and _ESCAPED_BREAK.search(text):
        return _ESCAPED_BREAK.sub("\n", text)
    if "{\\rtf" in text:
        before, *documents = _RTF_START.split(text)
        return "\n".join([before, *map(_from_rtf, documents)])
    if "\\n" in text and "\n" not in text and _WRITTEN_BREAK.search(text):
        return text.replace("\\r\\n", "\n").replace("\\n", "\n")
    if "<" in text and _HTML.search(text):
        return _from_html(text)
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    known = entity[0][1] == "#" or entity[0][1:] in html5
    return html.unescape(entity[0]) if known else entity[0]


def _from_rtf(text: str) -> str:
    """Convert one document, and keep the plain text that follows it."""
    from striprtf.striprtf import rtf_to_text

    end = text.rfind("}") + 1
    document, after = (text[:end], text[end:]) if end and "\\" not in text[end:] else (text, "")
    document = _RTF_STRUCK.sub(lambda struck: "\\par " * ("\\par" in struck[0]), document)
    try:
        # The converter stops where the outermost group closes, which a stray brace would bring forward.
        converted = rtf_to_text("{" * (1 + document.count("}")) + document, errors="replace")
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise MrgError(f"A text in RTF cannot be read ({error}). Export it as plain text.") from error
    # RTF writes a character beyond 16 bits as two halves, and the converter ends a table's cell with a bar.
    converted = converted.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return (converted.replace("|", "\t") if "\\cell" in document else converted) + f"\n{after}"


def _from_html(text: str) -> str:
    from inscriptis.html_engine import Inscriptis
    from lxml.html import HTMLParser, document_fromstring

    body = _LESS_THAN.sub("&lt;", _FRAME.sub("", text))
    if not _BLOCK.search(lines := _BREAK.sub("\n", body)):  # Only its own line breaks lay it out.
        body = f"<pre>{lines}</pre>"
    # By default the parser silently discards what lies below 256 unclosed tags.
    tree = document_fromstring(f"<html><body>{body}</body></html>", HTMLParser(huge_tree=True))
    for paragraph in tree.xpath("(//td|//th)[count(*)=1]/*[self::p or self::div]"):
        paragraph.tag = "span"  # "Pneumothorax" and "No", as cells of a row, stay on one line.
    for element in tree.xpath(_PREFORMATTED):  # The converter would join the lines within a tag there.
        element.set("style", f"white-space:pre;{element.get('style', '')}")
    for element in tree.xpath("//body//*[contains(translate(@style, 'LINETHROUG', 'linethroug'), 'line-through')]"):
        element.tag = "del"
        del element.attrib["style"]
    for element in tree.xpath("//s[normalize-space(.) != normalize-space(//body)]"):
        element.tag = "del"  # Around a whole text, it is a language model's mark for the start.
    try:
        return Inscriptis(tree, _layout()).get_text()
    except RecursionError as error:
        raise MrgError("A text in HTML nests its tags too deeply to be read. Export it as plain text.") from error


@cache
def _layout() -> "ParserConfig":
    """Lay HTML out as a browser does, but a table cell by cell: side by side, two cells' lines would interleave."""
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.html_properties import Display, WhiteSpace
    from inscriptis.model.config import ParserConfig
    from inscriptis.model.html_element import HtmlElement
    from inscriptis.model.tag import CustomHtmlTagHandlerMapping

    css = CSS_PROFILES["strict"] | {
        **{tag: HtmlElement(display=Display.block) for tag in ("tr", "dt", "dd", "hr", "section", "center", "caption")},
        **{tag: HtmlElement(display=Display.none) for tag in ("del", "strike", "xml")},
    }
    unhandled = dict.fromkeys(("table", "tr", "td", "th"), lambda *_: None)
    tabs = dict.fromkeys(("td", "th"), lambda state: state.canvas.write(state.tags[-1], "\t", WhiteSpace.pre))
    return ParserConfig(
        css=css, custom_html_tag_handler_mapping=CustomHtmlTagHandlerMapping(unhandled, unhandled | tabs)
    )
