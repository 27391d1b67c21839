"""The most that Palate reads. Each is far past real data, and stops a wrong file early."""

MAX_ID_CHARACTERS = 256
MAX_LINE_BYTES = 1_000_000
MAX_FILE_BYTES = 4_000_000_000
MAX_COLUMNS = 2_000

MAX_PACKING = 200
"""How many times its own size a packed file may unpack to. Ratings pack about fivefold."""
SMALL_FILE_BYTES = 50_000_000
"""What any packed file may unpack to, however well it packs."""
