import re

import palate
from palate.evaluation.papers import reproduce
from palate.report import write_evaluation, write_reproduction

HOSTILE = "<script>alert(1)</script>"


def test_a_report_stands_alone_and_keeps_text_as_text(tmp_path):
    ratings, _ = palate.simulate(2000)
    theirs = next(palate.evaluate(ratings, "mean").predictions()).to_pandas().assign(model=HOSTILE)
    found = palate.evaluate(ratings, "blend", against=theirs)
    write_evaluation(found, HOSTILE, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"{found['blend'].rmse:.4f}" in page
    assert page.count("<svg") == len(found.charts())
    assert "<script" not in page
    assert not re.search(r'(src|href)="(?!#)', page)


def test_the_papers_report_has_both_figures_and_every_verdict(tmp_path):
    studies = reproduce(*palate.simulate(2000))
    write_reproduction({"simulated": studies}, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 2
    assert all(claim.measured in page for study in studies for claim in study.claims)
