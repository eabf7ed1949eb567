from collections.abc import Iterable
from dataclasses import dataclass
from textwrap import indent
from urllib.parse import quote

from markdown_it.tree import SyntaxTreeNode as Node

from analytics_agent.reports.prose import tree
from analytics_agent.reports.prose.tree import Embed, Mark
from analytics_agent.reports.templating import fenced, markdown_text

_EMPHASES = {"em": "*", "strong": "**", "s": "~~"}
_RULES = {"text-align:right": "--:", "text-align:center": ":-:"}


@dataclass(frozen=True)
class Markdown:
    """Writes the text again with everything escaped but its structure, for any other viewer."""

    mark: Mark
    embed: Embed

    def write(self, nodes: Iterable[Node]) -> str:
        return "\n\n".join(map(self._block, nodes))

    def text(self, text: str) -> str:
        return tree.dressed(text, markdown_text, self.mark)

    def _block(self, node: Node) -> str:
        match node.type:
            case "paragraph":
                return "\n\n".join(map(self._run, tree.runs(node)))
            case "heading":
                return f"{'#' * max(int(node.tag[1]), 2)} {self._inline(node.children)}"
            case "fence":
                return str(fenced(tree.unmarked(node.content)))
            case "blockquote":
                return indent(self.write(node.children), "> ", lambda _: True)
            case "bullet_list" | "ordered_list":
                numbered = enumerate(node.children, int(node.attrs.get("start", 1)))
                ordered = node.type == "ordered_list"
                return "\n".join(self._item(f"{n}. " if ordered else "- ", i) for n, i in numbered)
            case "table":
                head, *body = (row.children for part in node.children for row in part.children)
                rule = [_RULES.get(str(cell.attrs.get("style")), "---") for cell in head]
                first, *rest = ([self._inline(c.children) for c in row] for row in [head, *body])
                return "\n".join(f"| {' | '.join(row)} |" for row in [first, rule, *rest])
        return "___"

    def _item(self, bullet: str, item: Node) -> str:
        return bullet + indent(self.write(item.children), " " * len(bullet)).lstrip(" ")

    def _run(self, run: Node | list[Node]) -> str:
        if isinstance(run, Node):
            return self.embed(str(run.attrs["src"]), self._inline(run.children))
        return self._inline(run).strip()

    def _inline(self, nodes: Iterable[Node]) -> str:
        return "".join(map(self._span, nodes))

    def _span(self, node: Node) -> str:
        if node.type in ("softbreak", "hardbreak"):
            return " "
        if node.type in ("text", "code_inline"):
            return self.text(node.content)
        inner, emphasis = self._inline(node.children), _EMPHASES.get(node.type, "")
        if node.type == "link" and (found := tree.destination(node)):
            link = f"[{markdown_text(found[1])}]({quote(found[0], safe='%/:?#=&+,;@~')})"
            return link if node.markup == "autolink" else f"{inner} ({link})"
        return f"{emphasis}{inner}{emphasis}"
