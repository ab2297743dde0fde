"""The part to measure with. Do not read it if you write rules. Every person, number and address is invented."""

from . import development
from .material import Material, items

_ENGLISH = Material(
    given=items(
        "William|Patricia|Richard|Barbara|Joseph|Nancy|Daniel|Laura|Kevin|Rachel|Andrés|Ximena|João|Deepa|Sanjay|Jun|"
        "Xiaoling|Kenji|Ji-woo|Omar|Layla|Babatunde|Nkechi|Irina|Bogdan|Étienne|Jean-Luc|Søren|Niamh|Matteo|Linh|"
        "Tamika|Frank|Rose|Farid|Abena|Renée|Vikram|Dorothy|George"
    ),
    family=items(
        "Williams|Jones|Martin|Jackson|Clark|Lewis|Robinson|Walker|Campbell|Mitchell|Brown|Long|Wood|Carter|Rodríguez|"
        "Gutierrez|Peña|dos Santos|Sharma|Venkataraman|Chaudhry|Zhang|Xu|Tran|Park|Watanabe|El-Sayed|Rahimi|Adeyemi|"
        "Mwangi|Petrov|Wiśniewski|Schröder|von Hagen|O'Donnell|MacPherson|Côté|Bianchi|Halvorsen|Stavrakis|Goldberg|"
        "Demir|Lloyd-Barrera|Pemberton|D'Angelo|Thackeray|Nkosi-Dlamini|Horvath|Villanueva|Gallagher"
    ),
    streets=items("Birch|Cedar Ridge|Monroe|Foxglove|Stony Brook|Lakeview|Sycamore|Kingsley|Old Orchard|Juniper"),
    towns=items("Westmere, IL|Ashcombe, PA|Fort Delling, CO|Harlow Falls, NY|South Tarrow, GA|Brenwick, WA"),
    formats={
        "name": items("{given} {middle} {family}|{g}.@@. {family}|{given} {family}"),
        "listed": items("{FAMILY},{GIVEN}|{family}, {given} @@.|{FAMILY} {given}"),
        "date": items(
            "{y}/{mm}/{dd}|{dd}/{mm}/{yy}|{dth} of {month} {y}|{mon}. {d} {y}|{dd}{MON}{y}|{month} {dth}, {y}"
        ),
        "born": items("{dd}-{MON}-{yy}|{month} {d}, {y}"),
        "phone": items("1-{area}-555-01##|{area}55501##|+44 7700 900###"),
        "extension": ["7####"],
        "pager": ["3##-####"],
        "mrn": items("@@##-#####|####-####"),
        "accession": items("{yy}XR#######|E########"),
        "national": ["999 ### ####"],
        "address": items("{house} {street} Lane, Apt {n}B, {town} #####|{house} West {street} Dr., {town}"),
        "email": ["{login_given}_{login_family}@radiology.example.net"],
    },
    headers=[
        "Pt: {listed} ({mrn})",
        "Medical record number: {mrn}",
        "Requested by: {name}",
        "Order no. {accession} / Performed {date}",
        "Re: {name}, born {born}",
        "Home: {address}  Tel: {phone}",
        "Hospital No: {mrn}  NHS No: {national}",
        "PCP: {listed}",
    ],
    sentences=[
        "I spoke with {name}, PA-C, at 10:20 on {date}.",
        "These findings were relayed to Doctor {surname} at x{extension}.",
        "Message left for {name} at {phone}.",
        "The nodule was first seen on the {date} radiograph.",
        "Miss {surname} has a history of asthma.",
        "History was provided by his son, {given}.",
        "Read-back confirmed by charge nurse {name}.",
        "Prof. {name} (beeper {pager}) is aware.",
        "Outside images filed under {accession} were reviewed.",
        "Results e-mailed to {name} <{email}>.",
        "Transferred from a care home at {address} on {date}.",
    ],
    signatures=[
        "Verified by {listed} MD, {date} 08:05",
        "/s/ {name}, D.O.",
        "Interpreted by: {name} MBBS FRCR",
        "D: {date} T: {date} Job {accession}",
        "Preliminary read: {surname} (PGY-3), callback {phone}",
        "Thank you for this referral. {name}, MD, PhD",
    ],
)

_CHINESE = Material(
    given=items("强|娜|玉珍|建军|艳|志刚|淑华|鹏|春梅|晓东|洁|浩然|凤英|家豪|丽萍|斌|雨桐|德明|欣怡|宝山"),
    family=items("朱|罗|郑|梁|谢|宋|唐|许|韩|冯|邓|曹|彭|曾|肖|田|董|潘|司马|聂"),
    streets=items("映霞|松涛|德润|碧溪|朝晖|栖梧"),
    towns=items("湖南省澄江市南岭区|沅州市高新区|山东省海岱市平川县|西陶市河东区"),
    formats={
        "date": items("{y}.{m}.{d}|{y}年{mm}月"),
        "born": ["{y}/{m}/{d}"],
        "phone": items("18#-5550-1###|(0571)55501###"),
        "mrn": ["MZ-######"],
        "accession": ["@@{yy}-#####"],
        "national": ["99####{y}{mm}{dd}###X"],
        "address": ["{town}{street}街道{street}大道{house}号{n}单元"],
        "email": ["{login_given}.{login_family}@mail.example.org"],
    },
    headers=[
        "病人姓名 {name}  病案号 {mrn}",
        "超声号：{accession} 送检医生：{name}",
        "联系人：{name} 手机：{phone}",
        "现住址：{address} 证件号码：{national}",
    ],
    sentences=[
        "患者于{date}行手术治疗。",
        "经{name}副主任医师会诊，建议随访。",
        "{surname}女士如有疑问请拨打{phone}。",
    ],
    signatures=[
        "诊断医师：{name}/{name}",
        "录入员：{name} 审核时间：{date} 15:08",
        "复核：{name}（邮箱{email}）",
    ],
)

MATERIAL = {"en": development.ENGLISH.half_with(_ENGLISH), "zh": development.CHINESE.half_with(_CHINESE)}
