"""The kinds of tagger. This module imports nothing heavy, so that the command line can list them."""

from enum import StrEnum


class Architecture(StrEnum):
    CRF = "crf"
    DICTIONARY = "dictionary"
