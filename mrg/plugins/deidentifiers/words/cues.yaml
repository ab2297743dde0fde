# What shows that a person, a place or a number is meant. Lower case, without accents. Commas separate phrases.

# Each stands before a name, with or without a full stop.
titles: dr drs mrs mx prof dra sra srta mme mlle dott dres
# A full stop after one of these ends no sentence.
abbreviations: dr drs mr mrs ms st
# Titles that are whole words, so that a full stop after one ends the sentence.
spelt-titles: doctor doctors miss mister professor sir madam herr herrn frau monsieur madame docteur senor senora doctora signor signora reverend
# Titles that are also medical abbreviations.
doubtful-titles: mr ms sr rev fr pr
# After one of these, MR is an examination.
before-modalities: on recommend recommended suggest consider previous
# Between a title and the name.
title-extensions: med dent univ phil rer nat
# With a colon, each is followed by a name and by nothing else.
name-labels: name names surname forename firstname lastname patientname signature signed nom prenom nombre apellido apellidos vorname nachname nome cognome firmado
# Before "name", each shows that no person's name is meant.
named-things: drug device protocol exam examination study procedure test series sequence brand trade product agent contrast file model
# A person, who is often named next.
roles: >
  nurse physician physicians provider clinician practitioner resident intern attending consultant registrar radiologist
  radiographer sonographer technologist technician surgeon hospitalist pediatrician oncologist pulmonologist cardiologist
  neurologist urologist internist intensivist anesthetist midwife paramedic referrer requester requestor reader author
  transcriptionist typist secretary coordinator clerk assistant therapist interpreter chaperone witness guardian
  caregiver carer kin wife husband spouse son daughter mother father brother sister niece nephew aunt uncle grandson
  granddaughter neighbour neighbor colleague attn dear rn arzt arztin befunder radiologe medecin radiologue medico radiologo
# With a colon each may be followed by a name, and without one it is mostly followed by something else.
doubtful-roles: >
  patient pt pat patientin paciente patiente paziente baby infant child fellow tech partner friend student operator pcp
  gp np pa md referring ordering requesting staff client subject
# Even with a colon, each is as often followed by something else.
doubtful-labels: >
  cc re to from by for read copy preliminary prelim approved verified reviewed dictated reported contact

# The next words name the author of a report.
signed-by: >
  signed by, cosigned by, dictated by, transcribed by, typed by, verified by, approved by, authenticated by, attested by,
  authorised by, authorized by, finalised by, finalized by, interpreted by, reported by, read by, ordered by, requested by,
  referred by, reviewed by, electronically signed, firmado por, informado por, signe par, befundet von, gez
# The next words name a person.
told: >
  discussed with, discussion with, d w, dw, spoke with, spoke to, spoken with, spoken to, talked to, talked with,
  reviewed with, conferred with, called to, phoned to, telephoned to, relayed to, conveyed to, communicated to,
  faxed to, mailed to, emailed to, paged to, reported to, handed to, message for, message left for, message left with,
  acknowledged by, received by, read back by, readback by, witnessed by, assisted by, supervised by, consented by,
  copy to, copies to, notified, informed, paged, phoned, telephoned, told, alerted, contacted, name is, care of,
  on behalf of, besprochen mit, comentado con, discutido con, discute avec, result given to, results given to,
  report given to, findings given to
# The next words name a person as often as not.
perhaps-told: >
  seen by, performed by, confirmed by, provided by, obtained by, examined by, scanned by, checked by, prepared by,
  placed by, done by, sent to, sent by, referred to, forwarded to, delivered to, explained to, consent from, called,
  call, contact, page, thank you, thanks, regards, sincerely, phone with, telephone with, phone to, telephone to,
  accompanied by, given to, left with, communicated with, named
# In a sentence with one of these, "with" and "to" are followed by a person as often as not.
telling: discussed communicated relayed conveyed called phoned telephoned reported spoke faxed notified

# Each follows a name.
degrees: md rn phd pa-c mbbs mbchb frcr frcpc franzcr facr rdms aprn arnp crnp crna fnp dnp lpn bsn msn mph jr pgy
# Each follows a name and a comma, and is also a word or a medical abbreviation.
doubtful-degrees: do pa np rt mrcp ms
# Only a person does these.
person-verbs: >
  was notified, were notified, was informed, were informed, was told, were told, was paged, was called, was contacted,
  was phoned, was alerted, was made aware, has been notified, has been informed, has been paged, notified, informed,
  paged, is aware, are aware, was aware, aware, acknowledged, acknowledges, agrees, agreed, concurs, consented, denies,
  denied, complains, complained, states, stated, verbalized, read back, who agrees, signed, dictated
# After a common given name and a surname, these show a person too.
verbs: has had is was were will reports reported presents presented underwent came comes fell returns returned reviewed called said who and
# After "mr" and a word that is also medical, these show a person.
patient-verbs: has had reports presents presented underwent fell came
# Labels that follow a name in a report's header.
record-labels: mrn dob born ssn nhs

# Parts of names that are often written in lower case.
particles: de del della den der di da das dos du la le van von ter ten bin binti ibn al el abu y st mc mac
# The words of a signature line, beside roles, degrees and titles.
signing: >
  electronically digitally e signed signature by on at and for dictated transcribed typed reviewed verified approved
  authenticated authorised authorized attested finalized finalised reported read interpreted cosigned co final report
  this was has been date time pager ext phone tel staff reading reporting

# Each ends the name of a hospital.
facilities: >
  hospital, hospitals, hosp, infirmary, clinic, medical center, medical centre, med ctr, health center, health centre,
  cancer center, cancer centre, imaging center, imaging centre, surgery center, care center, care centre, health system,
  healthcare, nursing home, care home, hospice, institute, nhs trust, foundation trust, krankenhaus, klinikum, klinik,
  spital, general, memorial
# Each begins the name of a hospital.
leading-facilities: hospital hopital clinica clinique klinikum krankenhaus ospedale universitatsklinikum policlinico
# The next words name a hospital as often as not.
sent-from: transferred from, transferred to, transfer from, admitted to, discharged from, referred from, performed at, treated at, seen at, imaged at, done at, obtained at
# Ordinary words that are part of a place's name, but never make one.
place-words: >
  general regional community university county district city national state public children women veterans teaching
  medical health cancer heart eye central north south east west northern southern eastern western new old upper lower
  middle main high long great little first second third fourth fifth good port fort college center centre universitario
  universitaire clinico
# These make a place's name, although they end like ordinary words.
proper-place-words: >
  memorial royal municipal presbyterian methodist baptist catholic imperial providence sacred mayo cleveland deaconess
# With one of these after it, no hospital is meant: "Mayo Clinic classification", "hospital day 3".
after-facility-in-term: >
  class classification criteria score scale staging stage grade grading system model protocol index acquired stay course day
  admission bed visit
# The last word of a street's name.
streets: street avenue ave road rd boulevard blvd lane parkway pkwy highway hwy terrace plaza mews gardens
# These need a label, a flat, a town or a postcode too.
doubtful-streets: st dr drive court ct way place pl ter circle cir trail square sq close crescent grove row loop walk hill park pike route alley ln
states: >
  al ak az ar ca co ct de dc fl ga hi id il in ia ks ky la me md ma mi mn ms mo mt ne nv nh nj nm ny nc nd oh ok or pa ri
  sc sd tn tx ut vt va wa wv wi wy on bc ab qc

# A number before one of these is a quantity.
units: >
  mm cm m um km ml cc dl ul l liter liters litre litres milliliters millilitres millimeters millimetres centimeters
  centimetres mg mcg ug ng pg g gm gr gram grams gramm gramos grammes kg lb lbs oz pounds hu gy cgy mgy ugy dgy sv msv
  usv bq kbq mbq gbq ci mci uci kv kvp kev mev ma mas mmhg mmol umol meq iu miu u ui units unit au ms msec sec seconds
  min minutes hz khz mhz bpm kpa degrees degree percent percentile centile copies cells counts cps voxels pixels cubic
  square fr french gauge rib ribs level levels vertebra vertebrae vertebral bodies segments interspaces o'clock oclock
  clock position ppm kcal rpm steps patients cases images slices microns mph times
# A number soon after one of these is a quantity, or counts something.
quantities: >
  score scores agatston calcium volume volumes vol weight weighs weighing efw dose dlp ctdi ctdivol dap kerma activity
  measures measure measuring measured size sized diameter diameters dimensions length area count counts load titer titre
  platelets platelet plt wbc leukocytes hcg bhcg afp psa cea ca ferritin dimer bnp probnp lipase amylase ck ldh troponin
  level levels value values ratio index velocity velocities pressure pressures bp gradient density attenuation adc suv
  output drained removed aspirated range total tr te ti matrix window series image images img im ima se slice slices
  frame frames sequence rib ribs segment segments station stations zone zones vertebra vertebrae grade gleason gcs apgar
  apgars model lot pmid isbn doi icd cpt snomed loinc volumen gewicht peso poids costillas rippen rippe angle angles
  version thickness widths width lengths psv edv indices
# In a sentence with one of these, rising numbers such as 9/10/11 count bones or segments.
counted: >
  rib ribs costal fracture fractures fractured fx vertebra vertebrae vertebral thoracic dorsal level levels segment
  segments station stations interspace interspaces intercostal teeth tooth disc discs costilla costillas costales rippe
  rippen bwk left right bilateral posterior anterior lateral
# In a sentence with one of these, 10:15 is a place on the clock face.
clock-face: breast breasts nipple areola axis clock o'clock position quadrant mass lesion nodule cyst tear labral labrum fistula

# Chinese surnames, without those that more often begin an ordinary word.
chinese-surnames: >
  王李张刘陈杨黄赵周吴徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付
  傅方白邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔汤常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹耿兰焦俞左柳甘祝
  包宁尚符舒阮柯纪梅童凌毕季裴霍涂苗谷盛曲翁冉骆蓝路游辛靳柴蒙鲍华喻祁蒲房滕屈饶牟艾尤穆卓古吉缪简车项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米
  柏宗瞿桂佟臧闵苟邬卞姬仇栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩佘池查麻苑迟邝萧洪
# Those of them that, after 患者, more often begin a complaint.
doubtful-surnames: 曾常易左高于余方苏白黄包石金毛周甘连任何严温康安冷麻尚舒焦迟游房宫颜查
compound-surnames: 欧阳 司马 上官 诸葛 东方 皇甫 尉迟 公孙 慕容 司徒 夏侯 令狐 长孙 宇文 端木 南宫 轩辕 西门 独孤 申屠
# Characters of findings and of grammar, which no given name holds.
chinese-not-given: >
  的于在已和及与等因为主医请经由将对未无见有示呈约较或并伴但需者院科室检查诊治疗术后前侧部区段内外上下 痛炎癌瘤肿血尿疸热咳喘病症肺肝肾胆脾胰胃肠腹胸骨腺结节灶影液度压管脉膜壁腔囊块斑乳腋颈脑椎肌皮痰疹癣染旧状性型期
  糖脂细胞回密号窄塞折裂积钙化变增扩缩移位卧规围边糙刺醉体孕产级资 吸烟头晕疲劳耳聋渗醒酒吐泻闷悸眼鼻喉手足腿腰背肩膝痒汗饮食药便呕喘孕厌乏倒摔醇菌膏
# Words that begin like a name.
chinese-words: >
  高龄 高危 高烧 高大 高低 高位 高信 高频 高峰期 周身 周岁 周长 白带 白天 白质 白色 黄色 石灰 方向 方可 方才 连续 曲张 任何 严重 严格 舒张 康复
  安静 安全 安装 安置 程度 范围 钟方 冷汗 麻木 左心 左叶 左手 左眼 左肩 左膝 左足 左腿 左右 左肋 左腰 曾行 曾患 曾用 于今 于昨 于本 于我 于门
  常年 常感 易感 易怒 金属 包含 包括 包绕 房颤 房间 宫颈 宫缩 甘油 焦虑 卫生 项目 马蹄 陈述 温水 文化 何时 许多 付费 尚可 尚好 符合 迟发 游离
# Characters of findings and of grammar, before which a place's name cannot begin.
chinese-not-places: >
  的于在已及与等因为请经由将对未无见有示或并住至往到址院诊查转入我本该贵当外议来去
  痛炎癌瘤肿血尿疸咳喘病症肺肝肾胆脾胰胃肠腹胸骨腺结节灶影液脉膜腔囊块乳腋颈脑椎折
