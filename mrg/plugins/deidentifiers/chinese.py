"""Finding names, addresses and hospitals in Chinese, which has neither spaces nor capitals."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from mrg.plugins.deidentifiers.lexicon import any_of, listed
from mrg.sdk import HAN, Identifier

SIGNER = r"(?:报告|审核|检查|诊断|复核|记录|录入)(?:医[师生]|[者人员]|日期|时间)|医[师生]签[名字]|签名"
"""The labels of a signature line."""

_TITLES = "医师|医生|主任|教授|大夫|护士长?|技师|先生|女士|小姐|老师|阿姨|同志"
_LABELS = (
    rf"{_TITLES}|姓 ?名|患者|患儿|病人|家属|联系人|监护人|签 ?名|签字|复核|审核|(?:记录|录入|报告|审核|检查|操作"
    r"|申请|送检|复核|接收|接听|受检|打印)[者人员]"
)
_PATIENT = "患者|患儿|病人"
_PEOPLE = "家属|联系人|其[子女夫妻父母兄弟姐妹]|儿子|女儿|丈夫|妻子|配偶|父亲|母亲|通知|告知"
_BEFORE_NAME = rf"(?:(?<![{HAN}])|(?<=[知告与由请经及和同给向为是科系者属人谢的]))"
_HAN_RUN = re.compile(f"[{HAN}]+")


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    not_given, doubtful = "".join(listed("chinese-not-given")), "".join(listed("doubtful-surnames"))
    surname = rf"(?!{any_of('chinese-words')})(?:{any_of('compound-surnames')}|[{''.join(listed('chinese-surnames'))}])"
    given = rf"(?:(?![{not_given}])[{HAN}])"
    end = rf"(?=[^{HAN}]|$|[的于在已和及与等因为男女系诉]|{_LABELS}|性别|年龄|陪同|确认|知晓|签|复述|电话)"
    names = [
        rf"(?:{_LABELS})[ \t]*:[ \t]*({surname} {{0,2}}{given}{{1,2}}?){end}",
        rf"姓 ?名[ \t]*({surname} {{0,2}}{given}{{1,2}}?){end}",
        rf"(?:{_LABELS})[ \t:]*([{HAN}]{{2,6}}(?:·[{HAN}]{{2,6}})+)",
        rf"姓 ?名[ \t]*:[ \t]*([{HAN}]{{2,4}}?)(?=[^{HAN}·]|$|性别|年龄)",
        rf"(?:{_PEOPLE})[ (]?({surname}{given}{{1,2}}?){end}",
        rf"(?:{_PATIENT})[ (]?((?![{doubtful}]){surname}{given}{{1,2}}?){end}",
        rf"(?:{_PATIENT})[ (]?({surname}{given}{{1,2}}?)(?=[ ,)]?(?:[男女因系]|\d+岁))",
        rf"(?:{_TITLES})[ (]?({surname}{given}{{1,2}})(?![{HAN}])",
        rf"{_BEFORE_NAME}({surname}{given}{{0,2}}?)(?:副?主[任治])?(?:{_TITLES})",
        rf"(?<![{HAN}])({surname}{given}{{1,2}})(?=[ ,/]{{1,4}}(?:[男女]性?(?![{HAN}])|\d+岁))",
        rf"(?:{_LABELS}):[{HAN}]{{2,4}}[、/ ]({surname}{given}{{1,2}})(?![{HAN}:])",
    ]
    place = rf"(?:(?![{''.join(listed('chinese-not-places'))}])[{HAN}])"
    region = rf"(?:{place}{{2,4}}(?:省|市|区|县|镇|街道)){{0,4}}"
    addresses = [
        rf"({region}{place}{{2,4}}(?:(?<![通回入尿径])路|街|大道|巷|弄|村|小区|花园|苑|胡同)"
        rf"\d+(?:[号栋幢弄组室楼座]楼?|单元)(?:\d+(?:号楼|单元|[号栋幢组室楼座层])){{0,4}})",
        rf"(?:[地住]址[:为 ]+|家住|现住于?|居住[于在])"
        rf"([{HAN}]{{2,24}}(?:省|市|区|县|镇|村|路|街|道)(?:[\dA-Z-]+[号栋幢室楼])*)",
    ]
    unnamed = "(?!(?:[上下]级|当地|其[他它]|社区|专科|基层|定点|综合|三甲|正规|传染病|发热|[建可需应]))"
    hospital = (
        rf"(?:(?<!{place})|(?<=就诊))({unnamed}{place}{{2,14}}(?:肿瘤|胸科|肺科|骨科|脑科)?(?<![上下]级)(?<!当地)(?<!专科)"
        r"(?:医院|卫生院|保健院))"
    )
    kinds = {"name": names, "address": addresses, "hospital": [hospital]}
    return [(kind, re.compile(pattern)) for kind, patterns in kinds.items() for pattern in patterns]


def find_chinese(text: str) -> Iterator[Identifier]:
    """Yield the names that a title or a label shows, addresses and named hospitals."""
    for kind, pattern in _patterns() if _HAN_RUN.search(text) else ():
        yield from (Identifier(*found.span(1), kind) for found in pattern.finditer(text))


class KnownChineseNames:
    """Finds known Chinese names wherever they stand. One of two characters, often a word too, must begin a clause."""

    def __init__(self, names: Iterable[str]) -> None:
        runs = (run for name in names for run in _HAN_RUN.findall(re.sub(r"[\^ ]", "", name)))
        not_given = set("".join(listed("chinese-not-given")))
        self._names = {run for run in runs if 2 <= len(run) <= 4 and not_given.isdisjoint(run[1:])}
        self._names -= listed("chinese-words")

    def find(self, text: str) -> Iterator[Identifier]:
        """Yield the known names of a text."""
        for run in _HAN_RUN.finditer(text) if self._names else ():
            if run[0][:2] in self._names and run[0][2:3] in ("", *"的于因来诉已在男女"):
                yield Identifier(run.start(), run.start() + 2, "name")
            for size in (3, 4):
                starts = range(run.start(), run.end() - size + 1)
                yield from (Identifier(n, n + size, "name") for n in starts if text[n : n + size] in self._names)
