"""How much a file may hold. Each limit is well above a year of one battery."""

MAX_FILE_BYTES = 32 * 2**30
# A year at 3 s with one value to a line is about 25 GiB.
MAX_UNPACKED_BYTES = 64 * 2**30
# Plant logs shrink 5 to 50 times, so this finds an endless file long before the limit above.
MAX_PACKING_RATIO = 200
MAX_LINE_CHARACTERS = 256 * 1024
MAX_COLUMNS = 2_000
MAX_NAME_CHARACTERS = 500  # of a column or a tag; the rest is ignored
MAX_TAGS = 20_000

# A worksheet is read whole, unlike text.
MAX_WORKBOOK_UNPACKED_BYTES = 2**30
MAX_SHEET_CELLS = 20_000_000

# `read_table` returns every row at once.
MAX_SMALL_TABLE_CELLS = 5_000_000

MAX_MAP_BYTES = 2**20
