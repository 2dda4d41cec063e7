"""The kinds of tagger. This module imports nothing heavy, so that the command line can list them."""

from enum import StrEnum

from ..corpus.errors import InputError


class Architecture(StrEnum):
    CRF = "crf"
    DICTIONARY = "dictionary"
    BILSTM_CRF = "bilstm-crf"
    CNN_CRF = "cnn-crf"
    BERT_CRF = "bert-crf"
    MFE_MNF = "mfe-mnf"

    @property
    def is_neural(self) -> bool:
        return self not in (Architecture.CRF, Architecture.DICTIONARY)


NEURAL_KIND = "onnx"
"""What the file of any neural model calls itself."""

_SMALL = (Architecture.BILSTM_CRF, Architecture.CNN_CRF)
_PRETRAINED = (Architecture.BERT_CRF, Architecture.MFE_MNF)
TAKERS = {
    "unlabelled": _SMALL,
    **dict.fromkeys(("encoder", "layers", "freeze", "share_attention"), _PRETRAINED),
    **dict.fromkeys(("hownet", "without"), (Architecture.MFE_MNF,)),
    **dict.fromkeys(("rate", "device"), (*_SMALL, *_PRETRAINED)),
    **dict.fromkeys(("init", "trainer", "scheme"), (Architecture.CRF,)),
}
"""The options of training that only some kinds take."""


def check_options(kind: Architecture, **given: object) -> None:
    """Refuse an option that would have no effect."""
    for name, value in given.items():
        if value and kind not in TAKERS[name]:
            raise InputError(
                f"The option {name.replace('_', '-')} is for {' and '.join(TAKERS[name])}, not for {kind}. "
                "Leave it out, or choose another --arch."
            )
