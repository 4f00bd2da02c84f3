"""Limits on input, set well above real use. The manual states them."""

MAX_PROGRAM_DEPTH = 20
MAX_STEPS_PER_TREE = 100
MAX_SENTENCES_PER_DOCUMENT = 5_000
MAX_SENTENCE_CHARACTERS = 10_000
