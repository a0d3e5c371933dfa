"""Rewrites a statement that no answers describe, such as many of the tuner's, as statements that the network can write.

They fill the same voxels. The exceptions are a line with a radius that the network lacks, and a line, a round part or a
tilted one that reaches out of the grid.
"""

from itertools import combinations

from unrender.languages.shape.executor import drawn_bits
from unrender.languages.shape.grammar import CENTRE, CUBOIDS, GRAMMAR, ROTATION, SIZE
from unrender.languages.shape.parts import (
    LineSegment,
    Repeat,
    VoxelBox,
    box_of,
    call_in,
    can_fill,
    moved,
    repeated,
    tilt_of,
    unwrapped,
)
from unrender.models.shape.questions import MAX_RADIUS, questions_and_answers
from unrender.program.statements import Call, Program, Statement


def writable(statement: Statement) -> Program:
    """Keeps as many of its loops as it can, and unrolls the others. The statement must hold one call."""
    if _can_write(statement):
        return (statement,)
    call, loops = unwrapped(statement)
    if any(loop.control == ROTATION.name for loop in loops):
        thinner = loops[0]._replace(body=(_nearest_line(call),)) if call.function == "line" else statement
        return (thinner,) if not loops[1:] and _can_write(thinner) else _nearest_calls(statement)
    if call.function == "line" and (radius := LineSegment.of(call).radius) > MAX_RADIUS:
        call = Call("line", (*call.values[:6], min(radius, MAX_RADIUS), *call.values[7:]))
    call, repeats = _normalised(call, [Repeat(loop.repeats, loop.step) for loop in loops])
    for count in range(len(repeats), 0, -1):
        for kept in combinations(range(len(repeats)), count):
            others = (repeat for index, repeat in enumerate(repeats) if index not in kept)
            copies = GRAMMAR.unroll([repeated(call, *others)])
            statements = tuple(dict.fromkeys(repeated(copy, *(repeats[index] for index in kept)) for copy in copies))
            if all(map(_can_write, statements)):
                return statements
    return _nearest_calls(repeated(call, *repeats))


def _can_write(statement: Statement) -> bool:
    return questions_and_answers(statement) is not None


def _normalised(call: Call, repeats: list[Repeat]) -> tuple[Call, list[Repeat]]:
    """Makes the loops run forward, with that along x outermost, and joins copies that together are one block."""
    kept = []
    for times, step in repeats:
        if step < (0, 0, 0):
            last = moved(call, tuple((times - 1) * distance for distance in step))
            call, step = unwrapped(last)[0], tuple(-distance for distance in step)
        if joined := _joined(call, Repeat(times, step)):
            call = joined
        else:
            kept.append(Repeat(times, step))
    return call, sorted(kept, key=lambda repeat: [not distance for distance in repeat.step])


def _joined(call: Call, repeat: Repeat) -> Call | None:
    """The one call that fills what all the copies do, if there is one."""
    if call.function == "line" or min(repeat.step) < 0:
        return None
    spans = zip(box_of(call), repeat.step, strict=True)
    box = VoxelBox(*((low, high + (repeat.times - 1) * distance) for (low, high), distance in spans))
    joined = _call_in(call, box)
    return joined if drawn_bits([joined]) == drawn_bits([repeated(call, repeat)]) else None


def _nearest_calls(statement: Statement) -> Program:
    """Its calls, each brought into the grid. One that is left with nothing to fill is dropped."""
    calls = (_nearest_line(call) if call.function == "line" else _clipped(call) for call in GRAMMAR.unroll([statement]))
    return tuple(dict.fromkeys(call for call in calls if call and _can_write(call)))


def _nearest_line(call: Call) -> Call:
    line = LineSegment.of(call)
    ends = (_within(at, CENTRE - 1) for at in (*line.start, *line.turned_end))
    return Call("line", (*ends, min(max(line.radius, 1), MAX_RADIUS), 0))


def _clipped(call: Call) -> Call | None:
    box = VoxelBox(*((_within(low), _within(high)) for low, high in box_of(call)))
    return _call_in(call, box) if min(box.sizes) > 0 else None


def _call_in(like: Call, box: VoxelBox) -> Call:
    """A call with these bounds. It has the function of `like` if that can fill them, and else that of a cuboid."""
    function = like.function if like.function != "spoke" and can_fill(like.function, box) else CUBOIDS[1]
    (y_low, _) = box.y
    return call_in(function, box, _within(y_low + tilt_of(like)) - y_low)


def _within(coordinate: int, highest: int = SIZE - CENTRE) -> int:
    return min(max(coordinate, -CENTRE), highest)
