from benchmarks.rivals.vocabulary import drawing_vocabulary
from tests.support.baselines import PROGRAMS
from unrender.languages.drawing.grammar import line


def test_tokens_stand_for_calls_in_any_spelling():
    vocabulary = drawing_vocabulary(reach=0)
    program = (line((9, 2), (3, 2)), line((0, 0), (5, 7)), *PROGRAMS[0])
    assert vocabulary.program(vocabulary.tokens(program)) == (line((3, 2), (9, 2)), *PROGRAMS[0])
