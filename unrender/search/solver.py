"""The solver: from a problem to finished answers. The command line, the API, the page and the evaluator all use it."""

from dataclasses import KW_ONLY, dataclass
from threading import Event
from typing import Generic, TypeVar

from unrender.cancellation import cancellable, raise_if_cancelled
from unrender.contracts.answer import Answer
from unrender.contracts.language import Refining
from unrender.contracts.policy import Policy, judge_of
from unrender.contracts.problem import Problem
from unrender.errors import UnrenderError
from unrender.program.statements import Program, written_calls
from unrender.search.ranking import SEARCHES, search_and_rank

_Language_co = TypeVar("_Language_co", bound=Refining, covariant=True)


@dataclass(frozen=True)
class Solver(Generic[_Language_co]):
    """Searches with a policy, ranks what it finds, and lets the language refine the best program."""

    language: _Language_co
    policy: Policy
    _: KW_ONLY
    top: int = 1
    """The most answers to give."""
    simulations: int | None = None
    """By default, the language's budget."""
    max_statements: int | None = None
    """Counts calls as written. The search goes past it, since a loop may yet fold the calls into fewer."""
    search: str = "h2mcts"
    tune: bool = True
    """Whether the language's refiner works on the best answer."""
    reflect: bool = True
    """Whether the policy also sees the problem's reflections, which is slower and more often right."""
    tidy: bool = True
    """Whether the language tidies and annotates the answers. Without that they are as a network writes them."""
    value: bool = True
    """Whether the model's learned value, if it has one, guides the search and ranks the answers."""

    def __post_init__(self) -> None:
        limits = {"simulations": self.simulations, "max_statements": self.max_statements}
        for name, value in {"top": self.top, **{key: n for key, n in limits.items() if n is not None}}.items():
            if not hasattr(value, "__index__") or value < 1:
                raise UnrenderError(f"{name} must be at least 1 and a whole number, not {value!r}")
        if self.search not in tuple(SEARCHES):
            raise UnrenderError(f"search must be one of {', '.join(SEARCHES)}, not {self.search!r}")

    def solve(self, problem: Problem, cancel: Event | None = None) -> list[Answer]:
        """Returns at least one answer, best first and all different. Raises `CancelledError` once `cancel` is set."""
        with cancellable(cancel):
            answers = self.searched(problem)
            for step in (self.refined, self._finished, self.within_limit):
                raise_if_cancelled()
                answers = step(problem, answers)
            answers = [self._with_remarks(problem, answer) for answer in answers]
            return [answer._replace(program=self.language.to_input(problem, answer.program)) for answer in answers]

    def judge(self, problem: Problem, program: Program, partial: bool = False, value: float | None = None) -> Answer:
        """Returns the answer for a program that came from elsewhere, such as a user's edit."""
        moved = self.language.to_target(problem, program)
        answer = Answer(moved, self._fit(problem, moved), partial, value=value)
        return self._with_remarks(problem, answer)._replace(program=program)

    def searched(self, problem: Problem) -> list[Answer]:
        """The first step of `solve`: what the search finds, best first."""
        language = self.language
        depth = language.max_statements if language.exact else max(language.max_statements, self.max_statements or 0)
        simulations = self.simulations or language.simulations_for(problem)
        episode = self.policy.begin(problem, language.reflections(problem) if self.reflect else ())
        judge = judge_of(self.policy, episode, problem) if self.value else None
        answers = search_and_rank(language, episode, problem, simulations, depth, self.top, self.search, judge)
        if answers[0].partial:
            # It is the best of the `top` longest states, so it may fall that far short of the depth.
            if not language.exact and len(answers[0].program) > max(depth - self.top, depth // 2):
                answers[0] = answers[0]._replace(limit=depth)
            return self._with_first(problem, language.complete(problem, answers[0].program), answers)
        return answers

    def refined(self, problem: Problem, answers: list[Answer]) -> list[Answer]:
        """The second step of `solve`: the refiner's work on the best answer comes first."""
        if not self.tune:
            return answers
        best, limit = answers[0].program, self.max_statements
        if limit:
            return self._with_first(problem, self.language.refine_within(problem, best, max_statements=limit), answers)
        return self._with_first(problem, self.language.refine(problem, best), answers)

    def _finished(self, problem: Problem, answers: list[Answer]) -> list[Answer]:
        if not self.tidy:
            return answers[: self.top]
        language = self.language
        return [
            answer._replace(program=language.annotate(problem, language.tidy(answer.program)))
            for answer in answers[: self.top]
        ]

    def within_limit(self, problem: Problem, answers: list[Answer]) -> list[Answer]:
        """The step after tidying: it drops the answers that are too long, but cuts the best one to length."""
        if not (limit := self.max_statements):
            return answers
        short = [answer for answer in answers if len(written_calls(answer.program)) <= limit]
        if answers[0] not in short:
            cut = self.language.cut_to_length(problem, answers[0].program, limit)
            if all(answer.program != cut for answer in short):
                short.append(Answer(cut, self._fit(problem, cut), partial=True, limit=limit))
            short.sort(key=lambda answer: -answer.fit)
        return short

    def _with_first(self, problem: Problem, program: Program, answers: list[Answer]) -> list[Answer]:
        """Puts first a program that the language made from the best answer, and drops partial and equal answers."""
        if program == answers[0].program:
            return answers

        def identity(candidate: Program) -> object:
            return len(candidate), self.language.state_key(problem, candidate)

        fit = self._fit(problem, program)
        others = [other for other in answers if not other.partial and identity(other.program) != identity(program)]
        partial = answers[0].partial and fit < 1
        limit = answers[0].limit if partial else None
        return [Answer(program, fit, partial, limit=limit, value=answers[0].value), *others]

    def _with_remarks(self, problem: Problem, answer: Answer) -> Answer:
        notes = (*problem.notes, *self.language.notes_about(problem, answer.program))
        answer = answer._replace(notes=notes, doubts=tuple(self.language.doubts_about(problem, answer.program)))
        return answer._replace(warning=self.language.warning_about(problem, answer))

    def _fit(self, problem: Problem, program: Program) -> float:
        return self.language.fits(problem, [program])[0]
