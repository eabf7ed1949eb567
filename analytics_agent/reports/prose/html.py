from collections.abc import Iterable
from dataclasses import dataclass
from html import escape

from markdown_it.tree import SyntaxTreeNode as Node

from analytics_agent.reports.prose import tree
from analytics_agent.reports.prose.tree import Embed, Mark

_ALIGNMENTS = {"text-align:right": ' class="number"', "text-align:center": ' class="centred"'}


@dataclass(frozen=True)
class Html:
    """Writes only tags of its own, and no attribute that the text chose but a web link."""

    mark: Mark
    embed: Embed

    def write(self, nodes: Iterable[Node]) -> str:
        return "".join(map(self._node, nodes))

    def text(self, text: str) -> str:
        return tree.dressed(text, escape, self.mark)

    def _node(self, node: Node) -> str:
        match node.type:
            case "text":
                return self.text(node.content)
            case "softbreak":
                return "\n"
            case "hardbreak" | "hr":
                return f"<{node.tag}>"
            case "code_inline":
                return f"<code>{self.text(node.content)}</code>"
            case "fence":
                return f'<pre class="unchecked"><code>{self.text(node.content)}</code></pre>\n'
            case "paragraph":
                return "".join(self._run(run, node.hidden) for run in tree.runs(node))
            case "link" if found := tree.destination(node):
                address, host = map(escape, found)
                link = f'<a href="{address}" rel="noreferrer">{host}</a>'
                return (
                    link if node.markup == "autolink" else f"{self.write(node.children)} ({link})"
                )
            case "inline" | "link" | "image":
                return self.write(node.children)
            case "table":
                return f'<div class="scroll"><table>{self.write(node.children)}</table></div>\n'
        tag = "h2" if node.tag == "h1" else node.tag
        attributes = _ALIGNMENTS.get(str(node.attrs.get("style")), "")
        if start := node.attrs.get("start"):
            attributes = f' start="{int(start)}"'
        return f"<{tag}{attributes}>{self.write(node.children)}</{tag}>"

    def _run(self, run: Node | list[Node], tight: bool) -> str:
        if isinstance(run, Node):
            return self.embed(str(run.attrs["src"]), self.write(run.children))
        return self.write(run) if tight else f"<p>{self.write(run)}</p>\n"
