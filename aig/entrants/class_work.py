"""One entrant for each student in a download, whatever their files and classes are called."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import attrs

from aig.core.errors import AigError, Breakdown, NotAnAgent
from aig.core.result import Fault, FaultKind
from aig.downloads import is_archive, without_unpacking_paths
from aig.downloads.choosing import Choice, defines_an_agent, names_of
from aig.downloads.download import Download
from aig.downloads.notebooks import without_last_cells
from aig.downloads.unpacking import Work, WorkFile
from aig.entrants.entrant import BrokenEntrant, Entrant
from aig.entrants.folders import advice_on, may_hold_an_agent
from aig.entrants.python_entrant import PythonEntrant
from aig.entrants.reading import Reader
from aig.entrants.student import Student
from aig.usercode.source import Source, read_code
from aig.usercode.submission import Submission


class _Found(NamedTuple):
    file: WorkFile
    entrant: Entrant
    notes: list[str]


def students_in(path: Path, reader: Reader, on_skip: Callable[[str, str], None]) -> list[Entrant]:
    """A student with nothing playable is there too, and `student.note` gives the reason."""
    download, entrants = Download(path, _is_one_submission), []
    for work in download.works():
        search = _WorkSearch(work, reader)
        found = search.find()
        if found or work.hand_in.is_certain:
            entrants.append(_as_student(download, work, found, search.reason))
        else:
            on_skip(download.origin(work.hand_in.place), "no agent in it")
    if not entrants:
        raise AigError(f"{path} has no agents in it.")
    namesakes = Counter(each.name for each in entrants)
    return [
        attrs.evolve(each, name=f"{each.name} ({each.student.id})")
        if namesakes[each.name] > 1 and each.student and each.student.id
        else each
        for each in entrants
    ]


def _as_student(
    download: Download, work: Work, found: _Found | None, reason: Callable[[], str]
) -> Entrant:
    hand_in = work.hand_in
    notes = [hand_in.note, *work.problems, *(found.notes if found else [reason()])]
    note = without_unpacking_paths(" ".join(filter(None, notes)))
    entrant = found.entrant if found else _broken(note)
    fault = entrant.fault and attrs.evolve(
        entrant.fault,
        message=without_unpacking_paths(entrant.fault.message),
        traceback=without_unpacking_paths(entrant.fault.traceback),
    )
    return attrs.evolve(
        entrant,
        name=hand_in.name,
        own_name=hand_in.name,
        origin=download.origin(found.file.origin if found else hand_in.place),
        fault=fault,
        student=Student(hand_in.id, hand_in.late, note, has_agent=found is not None),
    )


def _broken(message: str) -> Entrant:
    return BrokenEntrant("", "", fault=Fault(FaultKind.LOAD, message))


class _WorkSearch:
    """Finds the agent in one student's files."""

    def __init__(self, work: Work, reader: Reader) -> None:
        self._work, self._reader = work, reader
        # A file that Canvas may have renamed is there under both names.
        self._files = list({each.origin: each for each in reversed(work.files.values())}.values())
        self._files.sort(key=work.name_of)
        self._objections: list[str] = []

    def find(self) -> _Found | None:
        """The first choice that holds an agent. If that is broken, no other takes its place."""
        scripts = [each for each in self._files if each.path.suffix.lower() == ".py"]
        evident = [it for it in scripts if _is_main(it.path) or defines_an_agent(it.path)]
        if found := self._first(evident, self._python):
            return found
        # These make a class in some other way, or not at all, so a failure shows nothing.
        for file in Choice(self._work, [it for it in scripts if it not in evident]).files:
            found = self._python(file)
            if found and not found.entrant.fault:
                return found
            if found and found.entrant.fault:
                cause = found.entrant.fault.message.splitlines()[-1:]
                self._objections.append(
                    f"{self._work.name_of(file)} fails to load: {''.join(cause)}."
                )
        genomes = {each.file: each for each in self._genomes()}
        return self._first(list(genomes), genomes.get)

    def reason(self) -> str:
        """Why nothing was found."""
        work, files = self._work, self._files
        if work.problems:
            return ""
        if not files:
            return "Nothing was handed in."
        scripts = [each for each in files if each.path.suffix.lower() == ".py"]
        if scripts:
            verdict = f"There is no subclass of Agent in {names_of(work, scripts)}."
        else:
            verdict = f"There is no code or genome in {names_of(work, files)}."
        unopened = [each for each in files if not is_archive(each.path)]
        advice = (f"{work.name_of(it)}: {how}." for it in unopened if (how := advice_on(it.path)))
        return " ".join([verdict, *self._objections[:1], next(advice, "")]).strip()

    def _first(
        self, files: list[WorkFile], read: Callable[[WorkFile], _Found | None]
    ) -> _Found | None:
        choice = Choice(self._work, files)
        for file in choice.files:
            if found := read(file):
                return found._replace(notes=[choice.explain(file), *found.notes])
        return None

    def _python(self, file: WorkFile) -> _Found | None:
        try:
            if not (_is_main(file.path) or may_hold_an_agent(file.path)):
                return None
            classes, notes = self._classes(file)
        except Breakdown:
            raise
        except AigError as error:
            return _Found(file, _broken(str(error)), [])
        if len(classes) > 1:
            chosen, note = _choose_class(classes)
            return _Found(file, chosen, [*notes, note])
        return _Found(file, classes[0], notes) if classes else None

    def _classes(self, file: WorkFile) -> tuple[list[Entrant], list[str]]:
        submission = Submission(Source.of(file.path, owns_root=True))
        classes = self._reader.code(submission, "", "")
        if file.is_notebook and classes and classes[0].fault:
            code = read_code(file.path)
            if (shorter := without_last_cells(code)) != code:
                file.path.write_text(shorter, "utf-8")
                note = "The whole notebook fails to load, so it was run up to its last class."
                return self._reader.code(submission, "", ""), [note]
        return classes, []

    def _genomes(self) -> Iterator[_Found]:
        for file in (each for each in self._files if each.path.suffix.lower() != ".py"):
            try:
                yield from (_Found(file, each, []) for each in self._reader.data(file.path))
            except NotAnAgent as error:
                self._objections.append(str(error))
            except AigError as error:
                yield _Found(file, _broken(str(error)), [])


def _is_one_submission(folder: Path) -> bool:
    return any(map(_is_main, folder.iterdir()))


def _is_main(file: Path) -> bool:
    return file.name.lower() == "agent.py"


def _choose_class(classes: list[Entrant]) -> tuple[Entrant, str]:
    """The last class of a file, or the last of those that register a name of their own."""
    named = {it.submission.class_name: it for it in classes if isinstance(it, PythonEntrant)}
    registered = [name for name, each in named.items() if each.name != name]
    chosen = (registered or list(named))[-1]
    others = ", ".join(str(name) for name in named if name != chosen)
    rule = "it is the last to register a name" if registered else "it comes last in the file"
    return named[chosen], f"The class {chosen} was chosen over {others}: {rule}."
