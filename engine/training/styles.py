"""Styles: words in a prompt that say how long the output is and which part of the input it keeps.

Beams of one prompt are near-copies. A model that is trained with styles gives candidates that
really differ, one for each style that a module set asks for.
"""

from collections.abc import Sequence

from engine.words import content_stems, stem, words

SHORT_FUSION_WORDS = 13


def style_of(inputs: Sequence[str], target: str) -> str:
    if len(inputs) == 1:
        return f"{_length(inputs[0], target)} {_part_kept(inputs[0], target)}"
    return _fusion_style(inputs[0], inputs[1], target)


def _length(source: str, target: str) -> str:
    ratio = len(words(target)) / len(words(source))
    return "short" if ratio < 0.42 else "medium" if ratio < 0.66 else "long"


def _part_kept(source: str, target: str) -> str:
    kept = [word in content_stems(target) for word in _content_in_order(source)]
    return {
        (True, True): "whole",
        (True, False): "start",
        (False, True): "end",
        (False, False): "middle",
    }[kept[0], kept[-1]]


def _fusion_style(first: str, second: str, target: str) -> str:
    """Name the length, which input the target opens with, and which gives it more words."""
    own = content_stems(first) ^ content_stems(second)
    from_first = [word in content_stems(first) for word in _content_in_order(target) if word in own]
    length = "short" if len(words(target)) <= SHORT_FUSION_WORDS else "long"
    order = "forward" if from_first[0] else "reverse"
    share = "first" if 2 * sum(from_first) > len(from_first) else "second"
    return f"{length} {order} {share}"


def _content_in_order(text: str) -> list[str]:
    return [word for word in map(stem, words(text)) if word in content_stems(text)]
