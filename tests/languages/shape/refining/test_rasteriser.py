"""The tuner's records, and its compiled executor against the plain one."""

import numpy as np

from tests.support.shapes import samples, voxels
from unrender.languages.shape.executor import drawn_bits
from unrender.languages.shape.parts import kind_of
from unrender.languages.shape.refining.rasteriser import rasterised
from unrender.languages.shape.refining.records import UnnamedPart, records_of


def test_a_record_fills_what_its_statement_fills_and_reads_back():
    for statement in (statement for _, program in samples(100) for statement in program):
        parts = records_of([statement])
        assert np.array_equal(rasterised(parts), voxels([statement]))
        assert drawn_bits([UnnamedPart.of(parts[0]).statement(kind_of(statement).function)]) == drawn_bits([statement])
