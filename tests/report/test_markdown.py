"""Users' text stays text in Markdown."""

import html
import re

import pytest
from markdown_it import MarkdownIt

from vapc.report import markdown

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TEXTS = [
    "a | b \\| c \\",
    "<img src=x onerror=alert(1)> &amp; <!--",
    "[a](https://example.com) ![b](c) [d]: e",
    "*a* **b** _c_ __d__ e_f ~~g~~ `h` ``` $i$",
    "# a",
    "- a",
    "1. a",
    "---",
    "> a",
    "@someone a@example.com #12 :smile:",
]


@pytest.mark.parametrize("plain", TEXTS)
def test_text_renders_as_itself(plain):
    def shown(rendered):
        return (
            html.unescape(re.sub("</?code>|<!---->", "", rendered))
            if "<" not in re.sub("</?code>|<!---->", "", rendered)
            else None
        )

    written = markdown.text(plain)
    table = RENDERER.render(markdown.table_head("A") + markdown.table_rows([[written]])[0])
    assert shown(re.search("<td>(.*)</td>", table)[1]) == plain
    assert shown(re.fullmatch("<p>(.*)</p>\n", RENDERER.render(written))[1]) == plain


def test_a_code_host_finds_no_link_mention_or_line():
    written = markdown.text("https://a.example www.example.com @team #1\n| x")
    assert written == r"https\://a.example www\.example.com <code>@team</code> <code>#1\\n\|</code> x"
