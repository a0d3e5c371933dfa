"""Inks a design, as a hand or as a drawing program would."""

import cmath
import math

import cv2
import numpy as np

from unrender.arrays import Array
from unrender.languages.diagram.executor import polygon, polylines
from unrender.languages.diagram.figure import Box, Edge, Figure, Label, Node
from unrender.languages.diagram.outlines import details, outline, resampled
from unrender.languages.diagram.routes import simplified
from unrender.languages.diagram.sampling.board import Board
from unrender.languages.diagram.sampling.lettering import FONTS, strokes_of, typeset

_OVERSAMPLE = 2


class Pen:
    """One writer's habits. It takes the board's lengths, and gives a picture at `scale` times those."""

    def __init__(self, board: Board, scale: float) -> None:
        self._board = board
        self._scale = scale
        hand = self._hand = board.uniform(0.3, board.choice(1.3, 1.3, 2)) if board.by_hand else 0.0
        self._width = board.log_uniform(0.5, 3.0) if hand else board.log_uniform(0.5, 2.4)
        self._waves = [
            (
                cmath.rect(math.tau / length, board.uniform(0, math.tau)),
                board.uniform(0, 7),
                board.normal_point(hand * length * 0.006),
            )
            for length in (230, 120, 70, 40, 22, 11)
        ]
        self._turn = cmath.rect(1, board.uniform(-0.05, 0.05) * hand * board.choice(0.3, 1, 1.5))
        heads = (
            {"open": 6, "filled": 3, "hollow": 1} if hand else {"open": 2.5, "filled": 5, "stealth": 3, "hollow": 0.6}
        )
        self._head = (
            board.weighted(heads),
            board.log_uniform(3.8, 11 + 3 * hand) + self._width,
            board.uniform(0.28, 0.62) + 0.15 * hand,
        )
        self._short = board.choice(0, 0, board.uniform(0, 3), board.uniform(0, 7) if hand else 1)
        self._dash = board.uniform(3, 8) + 2 * self._width + 3 * hand, board.uniform(0.3, 0.7)
        self._fill = board.choice(board.uniform(15, 110), board.uniform(15, 110), board.uniform(110, 255))
        self._is_tinted = any(node.style == "filled" and node.text for node in board.figure.nodes.values())
        self._font, self._slant, self._joined = board.choice(*FONTS), board.uniform(-0.1, 0.35), board.chance(0.3)
        self._edge_ink = board.choice(255, 255, board.uniform(110, 255)), board.choice(1, 1, board.uniform(0.6, 1.5))
        self._node_ink, self._marked_share = (
            board.choice(255, 255, 255, board.uniform(100, 255)),
            board.chance(0.1) * 0.3,
        )
        self._shadow = board.chance(0.06) * board.uniform(1, 3) * (1 + 1j) * (not hand)
        self._overshoot, self._heads_midway = board.chance(0.25) * 4 * hand, board.chance(0.05 * hand)
        bounds, loose = board.figure.bounds, board.choice(4, 15, 40, 70)
        corners = np.array([complex(x, y) for x in bounds[::2] for y in bounds[1::2]]) * self._turn
        bounds = Box.around(corners).grown(2 + 3 * hand)
        before, after = (complex(board.uniform(0, loose), board.uniform(0, loose)) for _ in range(2))
        self._origin = bounds.corners[0] - before
        size = (bounds.corners[1] + after - self._origin) * scale
        self._page = np.zeros((_OVERSAMPLE * math.ceil(size.imag), _OVERSAMPLE * math.ceil(size.real)), np.uint8)

    def inked(self) -> tuple[Array, Figure]:
        """How much ink each pixel has, and the figure as it came out."""
        figure = self._board.figure
        nodes = {node.id: self._node(node) for node in sorted(figure.nodes.values(), key=lambda each: -each.box.area)}
        edges = list(map(self._edge, figure.edges))
        for tip, heading in self._board.junctions:
            self._arrowhead(tip, heading, 30)
        self._draw([resampled(each, 2) for each in self._board.strays])
        labels = [Label(self._write(text, box), text) for box, text in figure.labels]
        ink = cv2.resize(self._page, None, fx=1 / _OVERSAMPLE, fy=1 / _OVERSAMPLE, interpolation=cv2.INTER_AREA)
        return ink, Figure({key: nodes[key] for key in figure.nodes}, edges, labels)

    def _node(self, node: Node) -> Node:
        board, centre, size = self._board, node.box.centre, min(node.box.width, node.box.height)
        feature = board.choice(board.feature, 0.5) if node.rounded and node.shape == "box" else board.feature
        if node.shape in ("document", "parallelogram"):
            feature = board.uniform(0.2, 0.6) * (
                1 if node.shape == "document" else min(node.box.width / size / 2.4, 1.4)
            )
        skew = board.normal_point(0.025 * self._hand * size / max(node.box.width, node.box.height))
        ring, *inner = (resampled(each, 1.5) for each in (outline(node, feature), *details(node, feature)))
        if node.style == "double":
            inner[-1] = (
                centre
                + (inner[-1] - centre) * board.uniform(0.95 - 0.12 * self._hand, 1.08)
                + board.normal_point(0.6 * self._hand)
            )
        if node.shape == "ellipse":
            lumps = board.normal_point(0.025 * self._hand) * np.exp(3j * np.angle(ring - centre))
            ring = centre + (ring - centre) * (1 + lumps.real)
        ring, *inner = (each + skew * (each - centre).conj() for each in (ring, *inner))
        fill = self._shade(node, ring, size)
        if node.shape == "plate" and board.chance(0.15):
            self._draw(self._dashes(ring))
        elif not (fill > 35 and not self._hand and self._short > 1):  # some styles have no border
            width = board.choice(1, 1, 1, 1, 1, board.uniform(0.7, 1.8))
            self._draw([self._unclosed(ring, size), *inner], self._node_ink, width)
        text_box = node.text_box and self._write(node.text, node.text_box, is_light=fill > 150)
        return node._replace(box=Box.around(self._placed(ring).tolist()), text_box=text_box)

    def _shade(self, node: Node, ring: Array, size: float) -> float:
        """Gives the darkness of an even fill."""
        board = self._board
        if node.shape == "plate" and not self._hand and board.chance(0.1):
            polygon(self._page, self._placed(ring) * _OVERSAMPLE, board.uniform(8, 35), smooth=True)
        if self._shadow and node.shape != "plate":
            for shift, ink in ((self._shadow, 70), (0, 0)):
                polygon(self._page, self._placed(ring + shift) * _OVERSAMPLE, ink, smooth=True)
        if node.style == "double" and not self._hand and self._is_tinted:
            polygon(self._page, self._placed(ring) * _OVERSAMPLE, min(self._fill, 110), smooth=True)
        if node.style != "filled":
            return 0
        is_dot = not node.text and (size < 14 or board.chance(0.6))
        if self._hand and (node.text or board.chance(0.7)):
            offsets, count = ring - node.box.centre, int(size * board.uniform(1, 3) / self._width) + 4
            across = (offsets * cmath.rect(1, board.uniform(0, 3))).real
            hatching = ring[np.argsort(across)][:: max(len(ring) // (count // (1 if is_dot else 3) + 1), 1)]
            spiral = np.resize(offsets[::2], len(ring) * count // 8)
            spiral = node.box.centre + spiral * np.linspace(0, board.uniform(0.7, 1), len(spiral))
            self._draw([spiral if is_dot and board.chance(0.5) else hatching], 255 if is_dot else 130)
            return 0
        fill = board.uniform(200, 255) if is_dot else self._fill * board.uniform(0.8, 1)
        polygon(self._page, self._placed(ring) * _OVERSAMPLE, fill, smooth=True)
        return fill

    def _unclosed(self, ring: Array, size: float) -> Array:
        """A hand ends short of where it began, or past it."""
        if not self._hand:
            return ring
        start, extra = (
            self._board.integer(0, len(ring) - 2),
            round(self._board.uniform(-0.06, 0.25) * size * self._hand),
        )
        line = np.resize(np.roll(ring[:-1], -start), len(ring) + extra)
        return line + self._board.normal_point(0.03 * min(size, 40) * self._hand) * np.linspace(-0.5, 0.5, len(line))

    def _edge(self, edge: Edge) -> Edge:
        board, line = self._board, resampled(np.array(edge.points), 1)
        if edge.route == "elbowed" and self._dash[1] > 0.58:  # round corners
            reach = np.minimum(np.minimum(np.arange(len(line)), np.arange(len(line))[::-1]), 7)
            sums, at = np.append(0, line.cumsum()), np.arange(len(line))
            line = (sums[at + reach + 1] - sums[at - reach]) / (2 * reach + 1)
        if edge.route != "elbowed":
            line += board.normal_point(self._hand * min(0.02 * len(line), 2.5)) * np.sin(
                np.linspace(0, math.pi, len(line))
            )
        cut = [min(round(self._short * (board.uniform(0, 1.3) if self._hand else 1)), len(line) // 6) for _ in range(2)]
        line = line[cut[0] : len(line) - cut[1]]
        hidden = int(min(self._head[1], 0.5 * len(line)) * 0.8) * (edge.arrow and self._head[0] == "hollow")
        shaft = line[: len(line) - hidden]
        if not self._short:  # into the nodes
            before, after = (
                board.uniform(0, self._overshoot) * step for step in (line[0] - line[1], line[-1] - line[-2])
            )
            shaft = np.r_[shaft[0] + before * (not edge.two_way), shaft, shaft[-1] + after * (not edge.arrow)]
        is_marked = board.chance(self._marked_share)  # in another colour, or bold
        ink = (board.uniform(100, 255), board.uniform(1, 2)) if is_marked else self._edge_ink
        self._draw([shaft] if edge.solid else self._dashes(shaft), *ink)
        ahead = line[: len(line) * 3 // 5] if self._heads_midway and not edge.two_way else line
        for points in (ahead, line[::-1])[: edge.arrow + edge.two_way]:
            self._arrowhead(points[-1], points[-1] - points[-min(6, len(points))], len(line))
        if edge.text_box and edge.text_box.holds(complex(line[len(line) // 2])):  # the text breaks the line
            polygon(self._page, self._placed(outline(Node(0, "box", edge.text_box.grown(1.5)))) * _OVERSAMPLE, 0)
        text_box = edge.text_box and self._write(edge.text, edge.text_box)
        return edge._replace(points=simplified(self._placed(line), 0.8), text_box=text_box)

    def _arrowhead(self, tip: complex, heading: complex, room: float) -> None:
        board, (kind, length, angle) = self._board, self._head
        back = -cmath.rect(min(length, 0.55 * room), cmath.phase(heading)) * (1 + board.normal_point(0.1 * self._hand))
        left, right = (
            back * cmath.rect(1, side * angle) * (1 + board.normal_point(0.12 * self._hand)) for side in (1, -1)
        )
        closing = {"open": [], "stealth": [0.6 * back, left]}.get(kind, [left])
        barbs = tip + board.normal_point(0.5 * self._hand) + np.array([left, 0, right, *closing])
        self._draw([barbs], *self._edge_ink)
        if kind in ("filled", "stealth"):
            polygon(self._page, self._placed(barbs) * _OVERSAMPLE, self._edge_ink[0], smooth=True)

    def _dashes(self, line: Array) -> list[Array]:
        line, (period, share), at, dashes = resampled(line, 0.5), self._dash, 0.0, []
        while at < len(line) - 1:
            step = 2 * period * (1 + self._board.uniform(-0.25, 0.25) * self._hand)
            dashes.append(line[int(at) : int(at + max(share * step - 2 * self._width, 2))])
            at += step
        return dashes

    def _write(self, text: str, box: Box, is_light: bool = False) -> Box:
        """It fills the box as far as the letters' proportions allow."""
        if self._hand:
            strokes = strokes_of(text, self._board, self._slant, self._joined)
            own = Box.around(np.concatenate(strokes).tolist()).grown(0.3)
            box = _fitted(own.width, own.height, box)
            offsets = (each - own.centre for each in strokes)
            lines = [
                box.centre + complex(box.width / own.width) * o.real + 1j * box.height / own.height * o.imag
                for o in offsets
            ]
            self._draw(lines, width=min(1, box.height / 6 / self._width))
            return Box.around(self._placed(np.concatenate(lines)).tolist()).grown(1)
        letters = typeset(text, self._font)
        box = Box.around(self._placed(np.array(_fitted(letters.shape[1], len(letters), box).corners)).tolist())
        x1, y1, x2, y2 = (max(round(_OVERSAMPLE * each), 0) for each in box)
        if (area := self._page[y1:y2, x1:x2]).size:
            letters = cv2.resize(letters, area.shape[::-1], interpolation=cv2.INTER_AREA)
            area[:] = cv2.subtract(area, letters) if is_light else np.maximum(area, letters)
        return box.grown(1)

    def _draw(self, lines: list[Array], ink: float = 255, width: float = 1) -> None:
        if lines:
            placed = np.split(self._placed(np.concatenate(lines)) * _OVERSAMPLE, np.cumsum(list(map(len, lines)))[:-1])
            ink *= self._board.uniform(1 - 0.25 * self._hand, 1)
            polylines(
                self._page, placed, ink, max(1, round(self._width * width * self._scale * _OVERSAMPLE - 0.6)), True
            )

    def _placed(self, points: Array) -> Array:
        """The wobble depends on the place alone, so that edges which share a stretch still do."""
        if self._hand:
            points = points + sum(size * np.sin((points * wave).real + phase) for wave, phase, size in self._waves)
        return (points * self._turn - self._origin) * self._scale


def _fitted(width: float, height: float, box: Box) -> Box:
    shrink = min(box.width / width * 1.3, box.height / height)
    return Box.at(box.centre, min(box.width, 1.2 * shrink * width), shrink * height)
