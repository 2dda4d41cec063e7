import functools
import random

import pytest

ITEMS = {"发热": "发烧", "咳嗽": "咳嗽", "头痛": "头疼", "胸闷": "胸闷"}
EXCHANGES = [
    (["医生:{}吗？", "患者:没有"], "阴性"),
    (["医生:{}吗？", "患者:有的"], "阳性"),
    (["患者:我最近总是{}", "医生:好的"], "阳性"),
    (["患者:没有{}", "医生:好的"], "阴性"),
]


def make_records(count, seed=0):
    chance = random.Random(seed)
    records = []
    for number in range(count):
        said, labels = [f"患者:你好，我{seed * 1000 + number}号"], []
        for item in chance.sample(sorted(ITEMS), 2):
            turns, status = chance.choice(EXCHANGES)
            said += [turn.format(ITEMS[item]) for turn in turns]
            labels.append(f"症状:{item}-{status}")
        records.append({"id": f"d{number}", "utterances": said, "label": labels})
    return records


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    import orjson

    folder = tmp_path_factory.mktemp("dialogues")
    for name, records in (("train", make_records(120)), ("test", make_records(25, seed=1))):
        (folder / f"{name}.jsonl").write_bytes(b"\n".join(map(orjson.dumps, records)))
    (folder / "synonyms.json").write_bytes(orjson.dumps({"症状": {item: [word] for item, word in ITEMS.items()}}))
    return folder


@pytest.fixture(scope="session")
def trained(corpus):
    """Gives the file of a small model of each architecture, training it once."""
    from bingli import dialogue

    @functools.cache
    def train(arch):
        path = corpus / f"{arch}.bingli"
        dialogue.train(dialogue.read(corpus / "train.jsonl"), arch=arch, synonyms=corpus / "synonyms.json").save(path)
        return path

    return train
