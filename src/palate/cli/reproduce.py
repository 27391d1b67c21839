"""`palate reproduce`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from palate.cli import terminal
from palate.cli.evaluate import Report
from palate.cli.reading import DATA_HELP, Items, Reading, catalog_for, with_reading


@with_reading
def reproduce(
    reading: Reading,
    data: Annotated[list[str], Argument(metavar="DATA...", help=DATA_HELP)],
    items: Items = None,
    users: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Random users in the TimeFly experiment. By default, all."),
    ] = None,
    report: Report = None,
    seed: Annotated[int, Option(metavar="N", min=0, help="For the users and the split.")] = 0,
    as_json: terminal.Json = False,
) -> None:
    """Repeat both papers' experiments, and say which of their claims hold."""
    from palate.data.output import check_writable
    from palate.evaluation import papers

    check_writable(report, inputs=[*data, items])
    short = [Path(source).name for source in data]
    names = short if len(set(short)) == len(data) else data
    studies = {
        name: papers.reproduce(
            reading.ratings(source), catalog_for(source, items, reading), users=users, seed=seed
        )
        for name, source in zip(names, data, strict=True)
    }
    if report:
        from palate.report import write_reproduction

        write_reproduction(studies, report)
    if as_json:
        sets = [{"name": n, "papers": [s.to_dict() for s in found]} for n, found in studies.items()]
        terminal.show_json({"sets": sets})
        return
    for name, found in studies.items():
        for study in found:
            terminal.say(f"\n{study.topic} on {name}\n{study.paper}")
            terminal.show(*study.sheets())
            terminal.say("\n".join(["", *study.notes]))
