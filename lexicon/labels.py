"""The labels given where a source implies one without naming it. They are the starter model's."""

import re
from functools import lru_cache

DISEASE, SYMPTOM, DRUG, OPERATION, IMAGING, LAB, ANATOMY = (
    "疾病和诊断", "症状", "药物", "手术", "影像检查", "实验室检验", "解剖部位",
)  # fmt: skip

_FILE_NAMES = {
    DISEASE: "diseases?|diagnos[ie]s|疾病|诊断|疾病和诊断",
    SYMPTOM: "symptoms?|症状",
    DRUG: "drugs?|药品|药物",
    OPERATION: "operations?|procedures?|手术|手术操作",
    IMAGING: "imaging|影像检查",
    LAB: "labs?|检验|检验项目|实验室检验",
    ANATOMY: "anatomy|解剖|解剖部位",
    "检查": "checks?|检查|检查项目",
}


@lru_cache(1024)
def of_file_name(stem: str) -> str:
    """Only a name that says nothing else, as `drug` and `本院药品目录2026` do."""
    for label, names in _FILE_NAMES.items():
        if re.fullmatch(rf"(本院|医保)?({names})(目录|列表|字典|词表|名称)?[\d\s_-]*", stem, re.IGNORECASE):
            return label
    return ""


def is_icd10(code: str) -> bool:
    """A hospital's own numbers, such as Z0012, are not."""
    return bool(re.fullmatch(r"[A-Z]\d\d(\.[\dx]+)?([+*†, ].*)?", code, re.IGNORECASE))


def of_icd10(code: str) -> str:
    """Chapter R is symptoms. Chapters V to Z are accidents and reasons for a visit, which are not diagnoses."""
    chapter = code[:1].upper()
    return SYMPTOM if chapter == "R" else DISEASE if "A" <= chapter <= "U" else ""


def implied(code: str, heading: str, name: str = "") -> tuple[str, str]:
    """The label that a row's heading, or else its file's name, implies; and what it goes by."""
    label = heading or of_file_name(name)
    says_icd = "icd" in name.lower() and re.search("icd[-_ ]?10", name, re.IGNORECASE)
    if (code and says_icd and label in ("", DISEASE)) or (label == DISEASE and is_icd10(code)):
        return of_icd10(code), "ICD-10 chapter"
    return label, "heading" if heading else "file name" if label else ""
