from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from analytics_agent.reports import prose

TAGS = set("p h2 h3 h4 h5 h6 ul ol li blockquote hr br em strong s code pre a div".split())
TAGS |= set("table thead tbody tr th td".split())
PIECES = [
    *"<script>|</script>|<img src=x onerror=y>|<!--|![a](http://127.0.0.1/p.png)|![a]|!".split("|"),
    *"[a](javascript:x)|[a](https://example.org/x)|<https://example.org>|[a]: /x".split("|"),
    *["```", "~~~", "`", "*", "**", "_", "\\", "|", "|-|-|", "&lt;", "&#60;", "#", "- ", "1. "],
    *["> ", "\n", "\n\n", "\r", "    ", " ", "12", "word", '"', *"()[]"],
    *["\ue000", "\ue0000\ue001", "\ue002"],
]
TRUSTING_VIEWER = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def as_html(text, spans=()):
    writer = prose.Html(lambda _, span: f"<em>{span}</em>", lambda id, caption: f"{id}:{caption}")
    return writer.write(prose.parse(text, spans).children)


def through_markdown(text, spans=()):
    writer = prose.Markdown(lambda _, span: f"[{span}](#q)", lambda id, caption: caption)
    return TRUSTING_VIEWER.render(writer.write(prose.parse(text, spans).children))


@pytest.mark.parametrize("written", [as_html, through_markdown])
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.integers(0, 60))
def test_no_text_can_add_a_tag_a_picture_or_a_link_that_is_not_the_web_s(written, text, start):
    for tag, attributes in Page(written(text, [(start, start + 3)])).tags:
        assert tag in TAGS
        assert attributes.keys() <= {"href", "rel", "class", "start", "style"}
        assert attributes.get("href", "#q").startswith(("https://", "http://", "#q"))


@pytest.mark.parametrize("written", [as_html, through_markdown])
def test_structure_is_kept_and_markup_stays_text(written):
    text = "## A\n\n**b** <script>c</script>\n\n3. d\n   - e\n\n> f\n\n|g|h|\n|-|-:|\n|i|1|"
    page = Page(written(text))
    tags = [tag for tag, _ in page.tags if tag not in ("p", "div")]
    assert " ".join(tags) == "h2 strong ol li ul li blockquote table thead tr th th tbody tr td td"
    assert "<script>c</script>" in page.text


def test_a_span_is_marked_inside_emphasis_and_up_to_the_markup_that_it_crosses():
    html = as_html("**5%** and **1.2** million", [(2, 4), (13, 26)])
    marked = "<strong><em>5%</em></strong> and <strong><em>1.2</em></strong> million"
    assert html == f"<p>{marked}</p>\n"


def test_a_link_shows_where_it_leads():
    assert Page(as_html("[our bank](https://example.org/x)")).text == "our bank (example.org)\n"


def test_an_embed_is_a_block_of_its_own():
    assert as_html("a\n![b](art_1)\nc") == "<p>a\n</p>\nart_1:b<p>\nc</p>\n"
