"""What a language does to a program after the search. The solver calls these in the order in which they stand."""

from collections.abc import Iterator, Sequence

from unrender.contracts.answer import Doubt
from unrender.contracts.language.searching import Searching
from unrender.contracts.problem import Problem
from unrender.program.statements import Call, Program, written_calls


class Refining(Searching):
    def complete(self, problem: Problem, program: Program) -> Program:
        """Finishes a program that the search left partial."""
        return program

    def refine(self, problem: Problem, program: Program) -> Program:
        """Returns a program that fits better or is shorter, or else this one. `--no-tune` skips this step."""
        return program

    def refine_within(self, problem: Problem, program: Program, max_statements: int) -> Program:
        """Replaces `refine` when the user limits the length."""
        return self.refine(problem, program)

    def tidy(self, program: Program) -> Program:
        """Rewrites a program to be easier to read. It must draw the same."""
        return program

    def annotate(self, problem: Problem, program: Program) -> Program:
        """Adds what the network does not read, such as the text of labels. It must draw the same."""
        return program

    def cut_to_length(self, problem: Problem, program: Program, max_statements: int) -> Program:
        """Shortens a program that is still over the user's limit, by dropping the calls that the fit needs least."""
        program = program[: max(max_statements + 1, self.max_statements)]  # the time below is cubic in the length
        while len(written_calls(program)) > max_statements:
            candidates = list(_without_one_call(program))
            fits = self.fits(problem, candidates)
            program = candidates[fits.index(max(fits))]
        return program

    def notes_about(self, problem: Problem, program: Program) -> Sequence[str]:
        """Sentences for the user about a finished answer."""
        return ()

    def doubts_about(self, problem: Problem, program: Program) -> Sequence[Doubt]:
        """The calls of a finished answer that are likely to be wrong."""
        return ()


def _without_one_call(program: Program) -> Iterator[Program]:
    for index, statement in enumerate(program):
        before, after = program[:index], program[index + 1 :]
        if isinstance(statement, Call):
            yield before + after
        else:
            for body in _without_one_call(statement.body):
                yield (*before, statement._replace(body=body), *after) if body else before + after
