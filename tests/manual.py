"""Reading the manual's pages whose commands the tests run.

A block with a title is a file, an `sh` block is run, and each line of a `text` block must be among the lines that the
last one printed, where `...` stands for anything. A comment above a block can say why it is not run.
"""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
BLOCK = re.compile(r'^(<!-- not run: [^\n]+ -->\n)?```(\w*)(?: title="([^"\n]+)")?\n(.*?)^```$', re.M | re.S)


def blocks(text, untitled=("sh", "text")):
    """Yields the language, the title and the body of each block to follow. Only `untitled` ones may lack a title."""
    matches = BLOCK.findall(text)
    assert 2 * len(matches) == text.count("```"), "A block is written in a way that the tests do not read."
    for skipped, language, title, body in matches:
        if not skipped:
            assert title or language in untitled, f"A {language} block needs a title."
            yield language, title, body


def shows(printed, line):
    """Tells whether some printed line matches a page's line, ignoring the width of spaces."""
    pattern = ".*".join(map(re.escape, re.split(r" ?\.\.\.", " ".join(line.split()))))
    return any(re.fullmatch(pattern, " ".join(row.split())) for row in printed.splitlines())
