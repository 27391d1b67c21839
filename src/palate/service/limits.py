"""The most that one request may hold or ask for, and how much may wait to be written."""

BODY_BYTES = 4_000_000
LIST_LENGTH = 10_000
RESULTS = 1_000
OFFSET = 10_000
TITLE_CHARACTERS = 1_000
GENRES = 100

FUTURE_SECONDS = 86_400
"""A day allows for a clock in the wrong time zone."""

WAITING_ROWS = 200_000
WRITE_SECONDS = 15
"""How long a write waits for the database."""
