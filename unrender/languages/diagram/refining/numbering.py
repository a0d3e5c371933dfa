"""Numbers the nodes of a figure in reading order."""

from unrender.languages.diagram.figure import Figure, Id, Node
from unrender.languages.diagram.scale import usual_node_size


def renumbered(figure: Figure) -> Figure:
    """The figure with node ids from 1 in reading order, its edges sorted by their ends, and its labels from the top."""
    nodes = _in_reading_order(figure)
    new_ids: dict[Id | None, int] = {node.id: number for number, node in enumerate(nodes, 1)}
    edges = [edge._replace(source=new_ids.get(edge.source), target=new_ids.get(edge.target)) for edge in figure.edges]
    return Figure(
        {new_ids[node.id]: node._replace(id=new_ids[node.id]) for node in nodes},
        sorted(edges, key=lambda edge: (edge.source or 0, edge.target or len(nodes) + 1)),
        sorted(figure.labels, key=lambda label: (label.box.y1, label.box.x1)),
    )


def _in_reading_order(figure: Figure) -> list[Node]:
    """Row by row in a tall figure, and column by column in a wide one. Plates come last."""
    bounds, tolerance = figure.bounds, usual_node_size(figure) / 2
    is_tall = bounds.height > bounds.width

    def along(node: Node) -> float:
        return node.box.centre.imag if is_tall else node.box.centre.real

    def across(node: Node) -> float:
        return node.box.centre.real if is_tall else node.box.centre.imag

    rows: list[list[Node]] = []
    for node in sorted(figure.nodes.values(), key=lambda node: (along(node), across(node))):
        if not rows or along(node) - along(rows[-1][0]) > tolerance:
            rows.append([])
        rows[-1].append(node)
    ordered = [node for row in rows for node in sorted(row, key=across)]
    return sorted(ordered, key=lambda node: node.shape == "plate")
