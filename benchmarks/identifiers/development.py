"""The part to write rules against. Every person, number and address is invented."""

from .material import Material, items

ENGLISH = Material(
    given=items(
        "James|Mary|Robert|Linda|Michael|Susan|David|Karen|Thomas|Emily|Carlos|Lucía|José|Priya|Anil|Wei|Mei-Ling|"
        "Hiroshi|Yuna|Ahmed|Fatima|Chinedu|Amara|Olga|Dmitri|François|Anne-Marie|Lars|Siobhan|Giulia|Tuan|DeShawn|"
        "Mark|Grace|Noor|Kwame|Zoë|Ravi|Helen|Peter"
    ),
    family=items(
        "Smith|Johnson|Miller|Davis|Wilson|Anderson|Taylor|Moore|Thompson|Harris|White|Young|Hill|Baker|García|"
        "Hernandez|Muñoz|de la Cruz|Patel|Krishnamurthy|Singh|Chen|Wu|Nguyen|Kim|Tanaka|Al-Farsi|Haddad|Okafor|Mensah|"
        "Ivanova|Kowalski|Müller|van der Berg|O'Brien|McAllister|Lefèvre|Rossi|Lindgren|Papadopoulos|Cohen|Yilmaz|"
        "Smith-Reyes|Abernathy|DiMarco|Whitfield|Osei-Tutu|Novak|Sandoval|Fitzgerald"
    ),
    streets=items("Maple|Oak Hill|Jefferson|Larkspur|Willow Creek|Harbor|Chestnut|Fairmont|Mill Pond|Alder"),
    towns=items("Eastbrook, IN|Millhaven, OH|Port Ansel, OR|Graymont, TX|North Averly, MA|Lindale Park, CA"),
    formats={
        "name": items("{given} {family}|{given} {family}|{given} @@. {family}|{g}. {family}"),
        "listed": items("{family}, {given}|{FAMILY}, {GIVEN}|{given} {family}|{FAMILY}, {GIVEN} @@|{FAMILY}^{GIVEN}"),
        "surname": ["{family}"],
        "given": ["{given}"],
        "date": items(
            "{mm}/{dd}/{y}|{m}/{d}/{yy}|{y}-{mm}-{dd}|{m}/{d}/{y}|{month} {d}, {y}|{d} {month} {y}|{dd}.{mm}.{y}|"
            "{mon} {d}, {y}|{dd}-{mon}-{y}|{mm}-{dd}-{y}|{month} {y}|{month} {dth}"
        ),
        "born": items("{mm}/{dd}/{y}|{y}-{mm}-{dd}|{m}/{d}/{yy}|{d} {mon} {y}"),
        "phone": items("({area}) 555-01##|{area}.555.01##|{area}-555-01##|555-01##|+1 {area} 555 01##|020 7946 0###"),
        "extension": items("4###|5-####"),
        "pager": items("2####|1###"),
        "mrn": items("########|###-##-##|00#######|M#######"),
        "accession": items("@@@@########|{y}{mm}{dd}####|CR-{yy}-######|1#######"),
        "national": ["9##-00-####"],
        "address": items(
            "{house} {street} Street, {town} #####|{house} {street} Ave|{house} {street} Road|"
            "{house} N. {street} Blvd, Suite 2##, {town} #####"
        ),
        "email": items("{login_given}.{login_family}@example.org|{login_family}##@example.com"),
    },
    headers=[
        "Patient: {listed}",
        "PATIENT NAME: {listed}   MRN: {mrn}",
        "Name: {listed}  DOB: {born}  MRN: {mrn}",
        "MRN {mrn}",
        "Accession: {accession}",
        "ACC# {accession}  Exam date: {date}",
        "Date of service: {date}",
        "DOB: {born}",
        "Referring physician: {name}, MD",
        "Ordering provider: {listed}  Phone: {phone}",
        "Address: {address}",
        "Technologist: {name}, RT(R)",
        "{listed}  {mrn}  {date}",
        "SSN: {national}",
        "Attending: Dr. {name}",
        "Patient ID: {mrn}",
    ],
    sentences=[
        "Findings were discussed with Dr. {surname} on {date} at 14:35.",
        "Results called to {name}, RN, at {phone}.",
        "Dr. {name} was notified by telephone.",
        "Discussed with {name} in the emergency department.",
        "Comparison is made with the study of {date}.",
        "No change since {date}.",
        "Mr. {surname} reports two weeks of cough.",
        "Mrs. {surname} was unable to raise her arms.",
        "The patient's daughter, {name}, was present.",
        "Her husband {given} can be reached at {phone}.",
        "Critical result communicated to nurse {given} at extension {extension}.",
        "Dr {surname} was paged (pager {pager}).",
        "See the CT of {date} (accession {accession}).",
        "Please call {phone} with any questions.",
        "A copy was sent to {email}.",
        "The patient lives at {address}.",
        "Reviewed with the resident, {name}, who agrees.",
        "Drs. {surname} and {surname} reviewed the images.",
        "{name} acknowledged these results on {date}.",
        "Status post surgery on {date}.",
        "Report faxed to the office of Dr. {surname}, {address}.",
        "Ms. {name} will return for follow-up.",
    ],
    signatures=[
        "Electronically signed by {name}, MD on {date}",
        "Signed by: {listed}",
        "Dictated by: {name}, M.D.",
        "{name}, MD",
        "Resident: {name}, DO  Pager: {pager}",
        "Transcribed by {name} {date} 09:12",
        "Radiologist: {listed}",
        "cc: {name}, NP; {email}",
        "Reported by Dr {name}, Consultant Radiologist",
        "Department of Radiology, {address}. Tel {phone}",
        "Finalized {date} 16:40",
        "Questions: {email} or ext. {extension}",
    ],
)

CHINESE = Material(
    given=items("伟|芳|秀英|建国|敏|志强|丽娟|磊|海燕|晓明|静|文博|桂兰|俊杰|雪梅|涛|子涵|国华|婷婷|永康"),
    family=items("王|李|张|刘|陈|杨|黄|赵|周|吴|徐|孙|马|胡|郭|何|高|林|欧阳|谭"),
    streets=items("青禾|望澜|锦桐|和瑞|文杏|长汀"),
    towns=items("江苏省临澜市东湖区|云川市新桥区|浙江省安浦市青田区|北陵市城关区"),
    formats={
        "name": ["{family}{given}"],
        "surname": ["{family}"],
        "date": items("{y}年{m}月{d}日|{y}/{mm}/{dd}|{y}-{mm}-{dd}|{m}月{d}日"),
        "born": items("{y}年{mm}月{dd}日|{y}-{mm}-{dd}"),
        "phone": items("13#55501###|010-55501###"),
        "extension": ["8###"],
        "mrn": items("#######|ZY########"),
        "accession": items("US{y}{mm}{dd}###|##########"),
        "national": ["99####{y}{mm}{dd}####"],
        "address": items("{town}{street}路{house}号|{town}{street}小区{n}栋#0#室"),
        "email": ["{login_family}####@example.com"],
    },
    headers=[
        "姓名：{name} 性别：女 住院号：{mrn}",
        "患者：{name}",
        "检查号：{accession} 检查日期：{date}",
        "门诊号:{mrn}",
        "联系电话：{phone}",
        "家庭住址：{address}",
        "申请医师：{name}",
        "身份证号：{national} 出生日期：{born}",
    ],
    sentences=[
        "与{date}检查比较，未见明显变化。",
        "已电话通知{name}医生（{phone}）。",
        "患者{name}，因体检发现异常就诊。",
        "结果已告知其家属{name}。",
        "危急值已报告{surname}主任，分机{extension}。",
        "报告已发送至{email}。",
    ],
    signatures=[
        "报告医师：{name} 审核医师：{name}",
        "检查医生：{name}",
        "报告日期：{date}",
        "记录者:{name} {date} 10:24",
        "医院地址：{address} 电话：{phone}",
        "医师签名：{name}",
    ],
)

MATERIAL = {"en": ENGLISH, "zh": CHINESE}
