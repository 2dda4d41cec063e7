"""Annotated notes to a neural tagger: build the network, train it, export it."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch

from ...corpus.document import Document
from ...corpus.errors import InputError, warn
from ...corpus.provenance import Provenance, digest
from ...corpus.scoring import strict_score
from ...crf.lattice import Lattice
from ...crf.settings import Progress
from ...crf.training import labels_of
from ...lexicon.terms import Lexicon
from ..hownet import read_hownet
from ..inputs import Inputs
from ..networks.base import Network
from ..networks.bert import BertCrf
from ..networks.mfe_mnf import MfeMnf
from ..networks.small import BiLstmCrf, CnnCrf
from ..settings import Design, Part, Settings
from ..tagger import NeuralTagger
from .checkpoint import Checkpoint
from .examples import Examples, prepare, private_alphabet
from .export import check_size, exported, in_torch
from .loop import Loop
from .pretrained import open_encoder

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Material:
    """All that a network learns from."""

    notes: Sequence[Document]
    lexicon: Lexicon
    dev: Sequence[Document] = ()
    unlabelled: Sequence[str] = ()
    hownet: Path | None = None


def _device(name: str) -> torch.device:
    name = name.strip().lower()
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        torch.zeros(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).strip().partition("\n")[0][:200]
        raise InputError(
            f"torch cannot train on the device {name}: {reason}. Use cpu, or install torch for it."
        ) from None
    return torch.device(name)


def build(material: Material, labels: Sequence[str], settings: Settings) -> tuple[Network, Inputs, Examples]:
    """The untrained network, what it reads, and the notes in that form."""
    notes, columns = material.notes, 4 * len(labels) + 1
    if not settings.design.has_encoder:
        from .skipgram import skip_gram

        everything = [*notes, *(Document("", text) for text in material.unlabelled)]
        inputs = Inputs(private_alphabet(everything, labels, settings.private))
        inputs, examples = prepare(notes, labels, material.lexicon, settings, inputs)
        vectors = skip_gram(list(dict.fromkeys(note.text for note in everything)), inputs, settings.seed)
        return (
            (BiLstmCrf if settings.design == Design.BILSTM_CRF else CnnCrf)(inputs, columns, vectors),
            inputs,
            examples,
        )

    sememes = read_hownet(material.hownet) if material.hownet and settings.has(Part.SEMEMES) else None
    if settings.has(Part.SEMEMES) and not sememes:
        warn("There is no HowNet file, so mfe-mnf goes without sememes. Give one with --hownet.")
    encoder, inputs = open_encoder(settings.encoder, layers=settings.layers, share_attention=settings.share_attention)
    if settings.freeze:
        encoder.freeze()
    inputs, examples = prepare(notes, labels, material.lexicon, settings, replace(inputs, sememes=sememes))
    if settings.design == Design.BERT_CRF:
        return BertCrf(inputs, columns, encoder), inputs, examples
    return MfeMnf(inputs, columns, encoder, settings), inputs, examples


def _record(settings: Settings) -> dict[str, object]:
    record = {**asdict(settings), **asdict(settings.recipe), "encoder": settings.encoder_name}
    unused = () if settings.design.has_encoder else ("encoder", "encoder_rate", "layers", "freeze", "share_attention")
    return {name: value for name, value in record.items() if name not in unused}


def train_network(
    material: Material,
    settings: Settings,
    *,
    device: str = "auto",
    threads: int = 1,
    checkpoint: Path | None = None,
    progress: Progress = lambda done, planned: None,
) -> NeuralTagger:
    """`threads` is for the tagger that is returned. `checkpoint` is deleted once it is no longer needed."""
    labels, place = labels_of(material.notes), _device(device)
    if material.dev and not any(note.entities for note in material.dev):
        raise InputError("The held-out notes have no entities to compare with. Give an annotated corpus.")
    record = _record(settings)
    hownet = material.hownet.read_bytes() if material.hownet and material.hownet.is_file() else b""
    job = digest(record, material.notes, material.dev, material.unlabelled, list(material.lexicon), hownet)
    with torch.random.fork_rng([place] if place.type == "cuda" else []):  # The caller's own seed stays as it was.
        torch.manual_seed(settings.seed)
        network, inputs, examples = build(material, labels, settings)
        check_size(network)
        slow = place.type == "cpu" and settings.recipe.encoder_rate
        _log.info(
            f"Training {settings.design} on the device {place}."
            + (" A full-sized encoder takes hours there: --freeze or --layers 3 is quicker." if slow else "")
        )

        def score() -> float:
            return strict_score(material.dev, in_torch(network, labels, inputs).tag_many(material.dev)).f1

        try:
            loop = Loop(network.to(place), examples, Lattice(labels), settings.recipe, settings.seed)
            epochs = loop.run(Checkpoint(checkpoint, job), progress, score if material.dev else None)
        except torch.OutOfMemoryError:
            raise InputError("The GPU is out of memory. Use --freeze, fewer --layers, or --device cpu.") from None
    del loop
    summary = {"epochs": epochs, "lexicon_terms": len(material.lexicon), "unlabelled_notes": len(material.unlabelled)}
    provenance = Provenance.of(material.notes, record, **summary)
    tagger = exported(network, labels, inputs, provenance, [note.text for note in material.notes[:3]], threads)
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
    return tagger
