"""What the shape of a phrase says about whether it is a medical term, and of which kind."""

import re
from collections import Counter, defaultdict

from .labels import ANATOMY, DISEASE, DRUG, IMAGING, LAB, OPERATION, SYMPTOM
from .terms import Action, Lexicon

_ENDINGS = {
    DISEASE: "病 炎 癌 瘤 症 综合征 梗死 梗塞 梗阻 结石 囊肿 息肉 溃疡 骨折 结核 硬化 衰竭 不全 狭窄 畸形 中毒 损伤 "
    "挫伤 裂伤 脱位 栓塞 疝 贫血 感染 出血 增生 突出 脓肿 气肿 曲张 失常",
    SYMPTOM: "痛 疼 晕 痒 胀 肿 咳 喘 吐 泻 悸 闷 麻木 乏力 无力 困难 障碍 不适 啰音 罗音 杂音",
    DRUG: "霉素 胶囊 颗粒 注射液 口服液 缓释片 肠溶片 分散片 软膏 丸 西林 沙星 唑 他汀 地平 洛尔 普利 沙坦 替丁 司琼 "
    "单抗 替尼 铂 嘧啶 他滨 比星 替康 赛 醇 胺 酮 酯 苷 韦 啉 嗪 米松 尼松 肝素 胰岛素",
    OPERATION: "术",
    IMAGING: "ct mri 彩超 b超 超声 造影 平片 x线 胸片 心电图 磁共振 核磁",
    LAB: "蛋白 酶 抗体 抗原 胆红素 胆固醇 细胞计数 激素",
    ANATOMY: "动脉 静脉 神经 淋巴结 关节 韧带 骨 肌 腺 肠 胃 肝 肺 肾 脾 胆 脑 胸 腹 腔 管 壁 膜 叶 窦 肢 椎 囊 "
    "腹部 胸部 颈部 头部 腰部 背部 面部",
}
_BY_ENDING = {ending: label for label, endings in _ENDINGS.items() for ending in endings.split()}
_LONGEST_ENDING = 4
_LEAST_VOTES, _LEAST_SHARE = 3, 0.6

_GRAMMAR = (
    "的 了 是 在 于 和 与 及 或 并 伴 无 未 不 有 为 因 以 予 行 见 示 等 后 前 时 再 又 也 均 "
    "可 约 者 其 该 此 我 将 被 至 到 从 由 而 但 仍 较 已 曾 遂 呈 稍 考虑 患者 给予 予以 进行 "
    "出现 发现 提示 显示 诊断 治疗 否认 我院 我科 入院 出院 复查 明显 未见 可见 可能 以及 或者 "
    "没有 一种 包括 引起 导致 可以 称为 术后 术前 术中 使用 服用 口服 患有 既往 方案 "
    "为主 伴有 联合 结合 伤及 厘米"
)
GRAMMAR = frozenset(_GRAMMAR.split())
"""Words that join terms, and are not part of them."""
_NOT_TERMS = re.compile("[^手]*手术$|.*(发|起|患|生|疾|此|本|该|看|治)病$|.*(技|学|艺)术$|.*(对|急|重|主)症$")
_ONLY_ENDINGS = re.compile("注射液|口服液|胶囊|颗粒|缓释片|肠溶片|分散片|软膏|[切摘]除术|综合征|不全|障碍|困难|血症")


class Endings:
    """Chinese terms end in their head word, so the ending suggests the label."""

    def __init__(self, known: Lexicon) -> None:
        votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for key, row in known.by_key.items():
            if row.label and row.action != Action.BLOCK:
                for length in range(1, min(len(key), _LONGEST_ENDING) + 1):
                    votes[key[-length:]][row.label] += 1
        self._learnt = {}
        for ending, labels in votes.items():
            if (total := labels.total()) >= _LEAST_VOTES:
                label, count = min(labels.items(), key=lambda item: (-item[1], item[0]))
                if count >= _LEAST_SHARE * total:
                    self._learnt[ending] = label

    def suggest(self, key: str) -> tuple[str, float]:
        """A label, and how far the ending alone vouches for the phrase, from 0 to 1."""
        endings = [key[-length:] for length in range(min(len(key), _LONGEST_ENDING), 0, -1)]
        learnt = next((ending for ending in endings if ending in self._learnt), "")
        listed = next((ending for ending in endings if ending in _BY_ENDING), "")
        label = self._learnt.get(learnt) or _BY_ENDING.get(listed, "")
        if _NOT_TERMS.fullmatch(key) or _ONLY_ENDINGS.fullmatch(key):
            return label, 0.0
        return label, 1.0 if listed else 0.5 if len(learnt) > 1 else 0.0
