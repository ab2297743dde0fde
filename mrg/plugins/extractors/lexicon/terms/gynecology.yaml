# The uterus, the ovaries and early pregnancy, in English and Chinese.

findings:
  fibroid:
    terms: [fibroid, leiomyoma, myoma, 肌瘤, 平滑肌瘤]
    at: {uterus: [hypoechoic nodule, hypoechoic mass]}
    place: uterus
  adenomyosis: {terms: [腺肌(症|病|瘤)], place: uterus}
  endometrial thickening: {at: {"uterus, endometrium": [thickened, thickening]}, sided: false}
  nabothian cyst:
    terms: [nabothian cyst, 纳(氏|)囊(肿|), 宫颈腺囊肿]
    at: {"uterus, cervix": [cyst, anechoic lesion, cystic lesion]}
    place: uterus, cervix
  cyst:
    terms: [(黄体|卵泡)囊肿]
    at: {ovary: &cystic [anechoic lesion, anechoic nodule, anechoic mass, cystic lesion, cystic nodule, cystic mass], adnexa: *cystic}
  follicle: {terms: [卵泡], place: ovary}
  corpus luteum: {terms: [黄体], place: ovary}
  endometrioma: [chocolate cyst, 巧克力囊肿, 巧囊, 子宫内膜异位囊肿]
  teratoma: [dermoid, dermoid cyst, 畸胎瘤]
  polycystic ovary: {terms: [polycystic ovarian morphology, 多囊卵巢, 多囊(样|)改变], place: ovary}
  hydrosalpinx: {terms: [hydrosalpinx], at: {fallopian tube: [fluid, effusion, dilated]}, place: fallopian tube}
  fluid: {at: {pelvis: [anechoic lesion], "uterus, cavity": [anechoic lesion, separated]}}
  intrauterine device: {terms: [iud, 节育(器|环), 避孕环], place: uterus}
  gestational sac: [孕囊, 妊娠囊]
  ectopic pregnancy: [宫外孕, 异位妊娠]
  postoperative change: [hysterectomy, oophorectomy]

places:
  uterus: {terms: [uterine, hysterectomy, myometrium, myometrial, 子宫, 宫体, 宫底], normal: [fibroid]}
  uterus, endometrium: [endometrium, endometrial, 子宫内膜]
  uterus, cavity: [(uterine|endometrial) cavity, 宫腔, 宫内]
  uterus, cervix: [cervix, 宫颈, 子宫颈]
  ovary: {terms: [ovarian, oophorectomy, 卵巢], normal: [cyst, mass]}
  adnexa: {terms: [adnexal, 附件, 附件区], normal: [cyst, mass]}
  fallopian tube: [输卵管]
  pelvis: [pelvic, cul de sac, pouch of douglas, 盆腔, (子宫直肠|直肠子宫)(陷凹|陷窝|窝), 道格拉斯窝, 后穹(窿|隆)]

parts:
  endometrium: [内膜]
  anterior wall: [前壁]
  posterior wall: [后壁]

attributes:
  intramural: [肌壁间]
  subserosal: [subserous, 浆膜下]
  submucosal: [submucous, 粘膜下]
  resected: [hysterectomy, oophorectomy]
