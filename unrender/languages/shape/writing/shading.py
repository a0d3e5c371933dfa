"""Draws coloured voxels from the front, above and to one side, far faces first."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from unrender.arrays import Array
from unrender.languages.shape.grammar import SIZE

IMAGE_SIZE = 400
"""The side of the picture, in pixels."""
_OVERSAMPLING = 2
_AZIMUTH, _ELEVATION = np.radians([32, 24])
_RIGHT = np.array([0, np.sin(_AZIMUTH), np.cos(_AZIMUTH)])
_TOWARD_CAMERA = np.array(
    [np.sin(_ELEVATION), -np.cos(_ELEVATION) * np.cos(_AZIMUTH), np.cos(_ELEVATION) * np.sin(_AZIMUTH)]
)
_PROJECTION = np.column_stack([_RIGHT, np.cross(_TOWARD_CAMERA, _RIGHT)])
_VISIBLE_FACES = (((1, 0, 0), 1.06), ((0, -1, 0), 0.88), ((0, 0, 1), 0.68))
"""The normals of the three faces of a cell that can be seen, with the brightness of each."""
_SQUARE = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)]) / 2
_MIN_CELLS_IN_VIEW = 16


def shaded(colours: Array, scene: Array) -> Image.Image:
    """`colours` is uint8 [x, y, z, 3], and black where empty. The view is fitted to the filled cells of `scene`."""
    filled, size = colours.any(3), IMAGE_SIZE * _OVERSAMPLING
    framed = np.argwhere(scene) if scene.any() else np.zeros((1, 3))
    floor = framed[:, 0].min()
    outline = np.concatenate([framed, framed * (0, 1, 1) + (floor, 0, 0)]) @ _PROJECTION
    low, high = outline.min(0), outline.max(0)
    zoom = 0.88 * size / max(float((high - low).max()) + 1.5, _MIN_CELLS_IN_VIEW)

    def quads(cells: Array, normal: Array) -> list[list[float]]:
        """One face of each cell, as the pixel coordinates of its four corners."""
        corners = cells[:, None] + normal / 2 + _SQUARE @ np.eye(3)[normal == 0]
        return ((corners @ _PROJECTION - (low + high) / 2) * zoom + size / 2).reshape(-1, 8).tolist()

    # The shadow on the floor comes first.
    image = Image.new("L", (size, size), 255)
    draw = ImageDraw.Draw(image)
    for quad in quads(np.insert(np.argwhere(filled.any(0)), 0, floor, 1), np.array([-1, 0, 0])):
        draw.polygon(quad, 222)
    image = image.filter(ImageFilter.GaussianBlur(zoom * 0.6)).convert("RGB")
    faces: list[tuple[float, list[float], list[int]]] = []
    padded = np.pad(filled, 2)
    for direction, light in _VISIBLE_FACES:
        normal = np.array(direction)
        cells = np.argwhere(filled & ~np.roll(padded, -normal, (0, 1, 2))[2 : SIZE + 2, 2 : SIZE + 2, 2 : SIZE + 2])
        # A face is darker the more cells stand near it, which shows inner corners.
        near = np.argwhere(np.ones((3, 3, 3))) - 1 + normal
        near = near[near @ normal > 0]
        crowding = padded[tuple((cells[:, None] + near + 2).T)].mean(0)
        rgb = (colours[tuple(cells.T)] * (light * (1 - 0.45 * crowding))[:, None]).clip(0, 255)
        faces += zip(cells @ _TOWARD_CAMERA, quads(cells, normal), rgb.astype(int).tolist(), strict=True)
    draw = ImageDraw.Draw(image)
    for _, quad, shade in sorted(faces):
        draw.polygon(quad, tuple(shade), tuple(channel * 15 // 16 for channel in shade))
    return image.reduce(_OVERSAMPLING)
