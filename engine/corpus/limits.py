"""Limits on files, set well above real use. The manual states them."""

MAX_UPLOAD_MEGABYTES = 200
MAX_RECORD_CHARACTERS = 10_000_000
MAX_TEXT_CHARACTERS = 1_000_000
MAX_ID_CHARACTERS = 500
MAX_COLUMNS = 1_000

# Prose packs about threefold. A file may unpack to the larger of these two.
MAX_UNPACKED_RATIO = 100
ALWAYS_UNPACKED_MEGABYTES = 20
# A workbook's text is read into memory at once, which no other format's is.
MAX_WORKBOOK_MEGABYTES = 500
