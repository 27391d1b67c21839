"""Invented ratings that behave like real ones, for demos, tests and measuring speed."""

from palate.data.simulator.folder import check_folder, write_folder
from palate.data.simulator.world import simulate

__all__ = ["check_folder", "simulate", "write_folder"]
