"""Writes a program as an animated GIF: a pen draws each call in turn, with that call written underneath."""

import io
import math

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unrender.arrays import Array
from unrender.languages.drawing.executor import draw, draw_strokes, strokes
from unrender.languages.drawing.grammar import GRAMMAR, SIDE
from unrender.program.printer import to_text
from unrender.program.statements import Call, Program

_SCALE = 2
_CAPTION_PIXELS = 32
_FRAMES_PER_CALL = 8
_MAX_FRAMES = 240
"""A long program gets fewer frames for each call, and then several calls to a frame."""
_FRAME_MILLISECONDS = 50
_LAST_FRAME_MILLISECONDS = 2000


def document(program: Program) -> bytes:
    calls = GRAMMAR.unroll(program)
    frames_per_call = max(1, min(_FRAMES_PER_CALL, _MAX_FRAMES // max(1, len(calls))))
    calls_per_frame = max(1, math.ceil(len(calls) / _MAX_FRAMES))
    done, frames = draw([], _SCALE), []
    for index in range(0, len(calls), calls_per_frame):
        caption = to_text((calls[index],), GRAMMAR)
        for frame in range(frames_per_call):
            frames.append(_frame(np.maximum(done, _partly_drawn(calls[index], (frame + 1) / frames_per_call)), caption))
        done = np.maximum(done, draw(calls[index : index + calls_per_frame], _SCALE))
    durations = [*[_FRAME_MILLISECONDS] * len(frames), _LAST_FRAME_MILLISECONDS]
    frames.append(_frame(done, ""))
    file = io.BytesIO()
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)
    return file.getvalue()


def _partly_drawn(call: Call, share: float) -> Array:
    """A canvas with that share of the call's strokes drawn, measured by their length."""
    pieces = [piece for stroke in strokes(call) for piece in np.stack([stroke[:-1], stroke[1:]], axis=1)]
    lengths = np.array([abs(end - start) for start, end in pieces])
    drawn_shares = np.minimum(1, (share * lengths.sum() - lengths.cumsum()) / lengths + 1)
    drawn = [np.array([a, a + done * (b - a)]) for (a, b), done in zip(pieces, drawn_shares, strict=True) if done > 0]
    return draw_strokes(drawn, _SCALE)


def _frame(canvas: Array, caption: str) -> Image.Image:
    frame = Image.fromarray(255 - cv2.copyMakeBorder(canvas, 0, _CAPTION_PIXELS, 0, 0, cv2.BORDER_CONSTANT))
    centre = (SIDE * _SCALE // 2, SIDE * _SCALE + _CAPTION_PIXELS // 2)
    ImageDraw.Draw(frame).text(centre, caption, fill=60, font=ImageFont.load_default(15), anchor="mm")
    return frame
