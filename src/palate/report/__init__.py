"""One self-contained HTML page of results."""

from palate.report.page import write_evaluation, write_reproduction

__all__ = ["write_evaluation", "write_reproduction"]
