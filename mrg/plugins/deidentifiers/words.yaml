# The words by which the rules tell names from the rest. Case does not matter.

# Each stands before a name.
titles: dr drs doctor doctors mr mrs ms miss mx prof professor sir madam sr sra rev
# A person, who is often named next.
roles: >
  patient pt name names nurse sister physician physicians provider clinician practitioner resident fellow intern
  attending consultant registrar radiologist radiographer sonographer technologist technician tech surgeon hospitalist
  pediatrician oncologist pulmonologist cardiologist referrer requester requestor reader author transcriptionist
  secretary coordinator clerk assistant therapist interpreter chaperone witness guardian caregiver carer kin contact
  wife husband spouse partner son daughter mother father brother niece nephew aunt uncle grandson granddaughter friend
  neighbour neighbor baby student colleague pcp gp cc attn dear signature signed rn np
# Each follows a name.
degrees: md do rn np pa-c phd mbbs mbchb frcr frcpc facr rt rdms aprn crnp fnp dnp lpn bsn mph mrcp jr ii iii
# Parts of names that are written in lower case.
particles: de del della den der di da das dos du la le van von ter ten bin binti ibn al el abu y
# Never part of a name, however they are written.
never: >
  a an the and or of in on at to for from by with without no not is are was were be been has have had there this that these
  those it its he she his her they their we our you your i if as but also per via please thank thanks re see left right
  findings finding impression impressions conclusion indication indications history comparison technique exam
  examination study report clinical final preliminary addendum date time dob age sex gender male female mrn ssn id acc
  accession account number phone tel fax pager ext extension email address room bed ward unit floor clinic hospital
  medical center centre department dept service team emergency radiology imaging surgery medicine cardiology oncology
  pulmonary orthopedics neurology pediatrics intensive care critical result results electronically dictated transcribed
  reviewed verified approved authenticated finalized reported read ordered ordering referring referred requesting
  requested primary charge staff senior junior chief house officer duty call status none unknown normal society
  college american national university criteria guidelines category grade type stage class level zone segment
  monday tuesday wednesday thursday friday saturday sunday january february september october november december
  xxxx ct cta ctpa mri mra pet us xr cxr kub ap pa lat ed er icu micu pod etoh hep lab sicu nicu picu ccu or am pm iv copd chf cad cabg
  picc ett ng og svc ivc aicd icd lvad tips cpap ards covid sars hiv aids tb sob doe dvt pe cva tia mva mvc esrd gerd
  acdf orif tavr bi-rads birads lung-rads ti-rads li-rads pi-rads doppler cdfi ray x-ray ct-scan caucasian african asian
  hispanic english spanish chinese
# Common in reports, and so a name only after a title or a label. The data's own lower-case words count too.
ordinary: >
  chest heart lung lungs lobe lobes upper middle lower base bases apex bone bones soft tissue tissues spine rib ribs
  abdomen pelvis head neck brain breast liver kidney aorta artery vein mediastinum pleura diaphragm hilum airway small
  large mild moderate severe minimal trace stable new old acute chronic clear low high long short two three one single
  view views frontal lateral portable supine upright contrast scan ultrasound tube line lines device devices mass nodule
  nodules effusion edema oedema pneumonia pneumothorax fracture disease opacity size pain cough fever follow up prior
  previous negative positive unchanged enlarged other both all some may will can should consider recommend recommended
  note noted again overall otherwise however no-show reason procedure summary assessment plan general health regional
  community memorial office group practice urgent questions copy sent called discussed notified informed paged spoke
  reports states presents denies underwent position motion rotation effort case med rec
# Kept, unless a title or a label shows that a person is meant.
eponyms: >
  swan ganz kerley hampton westermark fleischner golden luftsichel kommerell chilaiditi bochdalek morgagni zenker barrett
  schatzki nissen whipple roux billroth hartmann harrington luque hickman broviac groshong mahurkar quinton dobhoff dobbhoff
  foley cordis shiley blakemore penrose jackson pratt greenfield amplatzer impella medtronic port-a-cath portacath
  mediport infusaport pleurx permcath heimlich ghon ranke pancoast hodgkin kaposi wegener crohn paget scheuermann schmorl
  pott marfan parkinson alzheimer addison cushing graves hashimoto sjogren raynaud kartagener langerhans castleman wilms
  ewing colles bankart sachs salter harris lisfranc jones hill-sachs salter-harris smith-petersen baker cobb hounsfield
  agatston bosniak gleason stanford debakey fontan glenn blalock taussig norwood ebstein fallot valsalva trendelenburg
  murphy mcburney morison douglas riedel meckel treitz oddi vater willis monro luschka sylvian chiari virchow cooper
  achilles klebsiella pseudomonas staphylococcus aspergillus mycobacterium pneumocystis actinomyces nocardia candida legionella mycoplasma streptococcus
  omnipaque isovue visipaque
  gastrografin gadavist lasix coumadin
# A capitalised word before one of these is an eponym or a brand, and no person.
heads: >
  splint catheter catheters cath line lines tube tubes drain drains sign signs hump rod rods filter valve stent shunt graft
  device pump port pacemaker pacer lead leads wire wires screw screws plate nail clip clips coil prosthesis sheath needle
  mesh bar hernia diverticulum cyst cysts node nodes nodule lesion complex focus fracture fractures deformity disease
  syndrome lymphoma sarcoma tumor tumour anomaly malformation esophagus ring procedure repair operation fundoplication
  view views projection position maneuver angle ligament ligaments tendon pouch duct canal fissure score classification
  criteria guidelines society type grade class stage units phenomenon triad test pneumonia infection virus
# The words of a signature line, beside roles, degrees and titles.
signing: >
  electronically digitally e signed signature by on at and for dictated transcribed typed reviewed verified approved
  authenticated authorised authorized attested finalized finalised reported read interpreted cosigned co final report
  this was has been date time am pm pager ext phone tel m d o r staff reading reporting
# Common given names. Each is a name in any case, and so is the word after it.
given: >
  aaron abdul abigail adam ahmad ahmed aisha alan albert alex alexander alice amanda amelia amit andrea andrew angela
  anil anita anna anne anthony antonio arjun arthur ashley barbara benjamin beth betty beverly billy bobby brandon
  brenda brian brittany bruce bryan carl carlos carmen carol carolyn catherine charles charlotte cheryl chloe chris
  christina christine christopher claire colin craig cynthia daniel danielle dave david deborah debra deepa denise
  dennis diana diane diego dmitri donald donna doris dorothy douglas dylan edward elena elijah elizabeth ellen emeka
  emily emma eric ethan eugene evelyn fatima fiona frances francisco fred gabriel gary george gerald giovanni gloria
  graham greg gregory hannah hans harold harry hassan heather helen henry hiroshi howard hussein ibrahim ingrid isabel
  isabella ivan jacob jacqueline james jane janet janice jason javier jean jeff jeffrey jennifer jeremy jerry jesse
  jessica joan john jonathan jorge jose joseph joshua josé joyce juan judith judy julia julie justin karen kate
  katherine kathleen kathryn kayla keiko keith kelly kenji kenneth kevin khalid kimberly klaus kwame kyle larry lars
  laura lauren lawrence leila liam linda lisa logan lori louis lucia lucy luis luke madison manuel marco margaret maria
  marie marilyn martha martin mary maryam matthew megan melissa michael michelle miguel mike mohamed mohammed muhammad
  nancy natalia natalie nathan neil nicholas nicole nigel noah olga oliver olivia omar pamela patricia patrick paul
  pedro peter philip phillip pierre priya rachel rahul rajesh ralph randy ravi raymond rebecca richard robert roger
  ronald rosa russell ruth ryan samantha samuel sandra sanjay sara sarah scott sean sergei sharon shirley simon sofia
  sophia sophie stefan stephanie stephen steve steven stuart sunita suresh susan takashi teresa terry theresa thomas
  timothy tony tyler victoria vikram vincent walter wayne wendy william yuki yusuf zachary
# Given names that are also words or abbreviations. Each needs a capital, and so does the word after it.
given-or-word: >
  ali amber amy ana ann ben bill bob daisy dan dawn don eva eve faith frank grace grant guy holly hope hui ian iris ivy
  jack jim jin joe joy kim leo lily ling mark max mei mia min ming pat pearl raj ray rob robin rose roy ruby sam sue tim
  tom victor wei will yan zoe
# Listed under `never` or as a role, yet part of a name after a title or beside another part.
also-names: an call do doe ed english friend he house ng read senior ward
# Chinese surnames, without those that more often begin an ordinary word.
surnames: >
  王李张刘陈杨黄赵周吴徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付
  傅方白邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔汤常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹耿兰焦俞左柳甘祝
  包宁尚符舒阮柯纪梅童凌毕季裴霍涂苗谷盛曲翁冉骆蓝路游辛靳柴蒙鲍华喻祁蒲房滕屈饶牟艾尤穆卓古吉缪简车项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米
  柏宗瞿桂佟臧闵苟邬卞姬仇栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩佘池查麻苑迟邝萧洪
compound-surnames: 欧阳 司马 上官 诸葛 东方 皇甫 尉迟 公孙 慕容 司徒 夏侯 令狐 长孙 宇文 端木 南宫 轩辕 西门 独孤 申屠
