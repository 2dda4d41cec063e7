import shutil

import pytest
import torch
import transformers

import bingli
from bingli import InputError
from bingli.neural_onnx.training.importing import columns_of


def test_an_imported_classifier_scores_as_it_does_in_transformers(tiny_bert, tmp_path, cli):
    folder = shutil.copytree(tiny_bert, tmp_path / "ner")
    classes = dict(enumerate(["B-症状", "O", "I-症状"]))
    model = transformers.AutoModelForTokenClassification.from_pretrained(tiny_bert, id2label=classes).eval()
    model.classifier.weight.data *= 50
    model.save_pretrained(folder)
    assert "Labels: 症状" in cli("import-model", folder, "-o", "m.bingli").stderr

    text = "患者因发热入院，否认高血压。"
    with torch.no_grad():
        logits = model(**transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")).logits
    tagger = bingli.load(tmp_path / "m.bingli")
    scores, [(first, stop, _, _)] = tagger.scores([text])
    expected = logits[0, 1:-1].log_softmax(-1)[:, [1, 0, 2, 2, 0]].numpy()
    assert scores[first:stop, tagger.decoder.lattice.places] == pytest.approx(expected, abs=1e-3)


def test_an_encoder_with_no_classifier_is_refused(tiny_bert):
    with pytest.raises(InputError, match="trained for token classification"):
        bingli.import_model(tiny_bert)


@pytest.mark.parametrize(
    ("tags", "sources"),
    [
        ("O B-x I-x", [0, 1, 2, 2, 1]),
        ("[PAD] S-x E-x M-x B-x O", [5, 4, 3, 2, 1]),
        ("O B-x I-x L-x U-x", [0, 1, 2, 3, 4]),
        ("O b_x i_x e_x s_x", [0, 1, 2, 3, 4]),
        ("O I-x", [0, 1, 1, 1, 1]),
        ("O S-x", [0, -1, -1, -1, 1]),
    ],
)
def test_tag_schemes(tags, sources):
    assert columns_of(dict(enumerate(tags.split())), "m") == (["x"], sources)


@pytest.mark.parametrize("tags", ["LABEL_0 LABEL_1", "O", "B-x I-x", "O B-x 疾病"])
def test_classes_that_are_not_tags(tags):
    with pytest.raises(InputError, match="id2label"):
        columns_of(dict(enumerate(tags.split())), "m")
