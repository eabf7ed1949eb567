from hypothesis import given
from hypothesis import strategies as st

from analytics_agent.web.markdown import elements

HARMLESS = set(
    """p h1 h2 h3 h4 h5 h6 ul ol li blockquote hr br pre code strong em s
    table thead tbody tr th td th.right td.right""".split()
)
PIECES = ["![a](b)", "[a](b)", "<b>", "<http://a>", "&#xe000;", "\ue000", "[a]: b", "\n", "|-:|"]


def flat(nodes):
    for node in nodes:
        yield node
        if isinstance(node, dict):
            yield from flat(node.get("children", []))


def figure(text, wanted):
    start = text.index(wanted)
    return {"start": start, "end": start + len(wanted), "status": "bound"}


def test_a_figure_is_marked_where_it_stands():
    text = "It made **R$1.2M**."
    [paragraph] = elements(text, [figure(text, "R$1.2M")])
    assert paragraph["children"] == [
        "It made ",
        {
            "tag": "strong",
            "start": None,
            "children": [{"figure": figure(text, "R$1.2M"), "text": "R$1.2M"}],
        },
        ".",
    ]


def test_links_images_and_html_become_text():
    text = "![a](http://localhost/a.png) [b](http://localhost/b) <b>c</b>"
    [paragraph] = elements(text)
    assert "".join(paragraph["children"]) == "a b (http://localhost/b) <b>c</b>"


@given(st.lists(st.sampled_from(PIECES) | st.text("#*_`~>-+|1. \n", max_size=4)).map("".join))
def test_any_text_gives_only_harmless_elements_and_no_figure_of_its_own(text):
    tags = {node.get("tag") for node in flat(elements(text)) if isinstance(node, dict)}
    assert tags <= HARMLESS
