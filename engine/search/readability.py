"""The rules that a step's output must keep.

An NLI model entails a fragment as readily as a sentence, so these faults need rules of their own.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

from engine.search import clause_shape, cuts, meaning
from engine.search.tagging import tagged

FAULTS: Sequence[Callable[[Sequence[str], str], bool]] = (
    clause_shape.has_broken_marks,
    clause_shape.has_the_wrong_article,
    clause_shape.repeats_itself,
    clause_shape.lacks_main_verb,
    clause_shape.lacks_subject,
    clause_shape.leaves_a_clause_open,
    clause_shape.splices_with_a_comma,
    clause_shape.stops_short,
    cuts.cuts_a_phrase,
    cuts.leaves_a_list_open,
    meaning.invents_a_speaker,
    meaning.drops_a_doubt,
    meaning.drops_a_condition,
    meaning.drops_a_limit,
    meaning.puts_an_owner_for_a_thing,
    meaning.takes_a_subject_from_a_phrase,
    meaning.relates_a_number_anew,
    meaning.merges_two_statements,
)


@lru_cache(maxsize=16_384)
def reads_whole(inputs: tuple[str, ...], output: str) -> bool:
    return bool(tagged(output)) and not any(fault(inputs, output) for fault in FAULTS)
