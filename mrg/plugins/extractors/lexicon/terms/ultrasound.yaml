# What ultrasound shows in any organ, in English and Chinese.

findings:
  echogenic focus:
    terms: [(echogenic|hyperechoic) (focus|foci|spot), (echogenic|hyperechoic) shadowing (focus|foci), shadowing (echogenic|hyperechoic) (focus|foci)]
    at:
      any: [echogenic lesion, comet-tail lesion]
      breast: &colloid [comet-tail lesion, comet-tail echogenic focus]
      thyroid: *colloid
  echogenic band: [echogenic (band|strand|septa|septation), (条索|索条|线|细线|条带|网|网格|纤维条索)(状|样)(|稍|偏|中)(强|高)回声, 带状强回声分隔]
  cyst: {terms: [simple cyst, hemorrhagic cyst], at: {any: [cystic lesion]}}
  calcification:
    terms: [(micro|macro)calcification]
    at:
      breast: &bright [echogenic lesion, echogenic focus]
      thyroid: *bright
      liver: *bright
      spleen: *bright
      prostate: *bright
      testis: *bright
      neck: *bright
      axilla: *bright
      uterus: *bright
      pancreas: *bright
  stone: [calculus, calculi, lithiasis, 结石, 结晶]
  polyp: [polypoid lesion, 息肉, 息肉样(病变|回声|改变|隆起), 隆起性病变]
  discontinuity: [连续性(中断|消失), 不连续]
  tear: {terms: [撕裂, 断裂, 破裂], at: {tendon: [discontinuity]}}
  fracture: {at: {rib: [discontinuity], clavicle: [discontinuity], sternum: [discontinuity]}}
  schwannoma: [neurofibroma, nerve sheath tumor, 神经(鞘|纤维)瘤, 神经源性肿瘤]
  vascular malformation: [(血管|静脉|动静脉)畸形]
  lymphangioma: [淋巴管瘤]
  lymphadenitis: {terms: [淋巴结炎]}
  reactive lymph node: [reactive (node|lymphadenopathy), 反应性增生]
  synovial thickening: {terms: [synovitis, synovial (hypertrophy|proliferation), 滑膜炎], at: {"joint, synovium": [thickened, thickening]}}
  tendinopathy: {terms: [tendinosis, tendinitis, tendonitis, 肌腱病], at: {tendon: [thickened, thickening, inflammation]}}
  joint effusion:
    at: {joint: &fluid [anechoic lesion], knee: *fluid, elbow: *fluid, hip: *fluid, ankle: *fluid}
  ablation zone: [消融(灶|区)]
  hemorrhage: [出血]
  necrosis: [坏死]
  scar: [瘢痕, 疤痕]
  seroma: [血清肿]
  hemangioma: [血管瘤]
  lipoma: [(皮下|)脂肪瘤]
  adenoma: [腺瘤]
  epidermal cyst: [(sebaceous|epidermoid|epidermal inclusion) cyst, (皮脂腺|表皮样|表皮)囊肿]
  ganglion cyst: [腱鞘囊肿]
  popliteal cyst: {terms: [popliteal cyst, baker cyst, baker's cyst, 贝克囊肿], at: {popliteal fossa: [cyst, anechoic lesion, cystic lesion]}}
  sinus tract: [窦道, 瘘管]
  soft tissue swelling: [(软组织|皮下|皮下软组织)(水肿|肿胀), 软组织间隙增宽]
  diffuse disease: [diffuse parenchymal disease, 弥漫性(病变|改变|损害|损伤)]
  atrophy: {terms: [atrophy], at: {any: [atrophic]}}
  heterogeneous echotexture:
    terms: [(heterogeneous|inhomogeneous) (echotexture|echogenicity|echo pattern)]
    at: {any: [heterogeneous]}
  coarse echotexture: {terms: [(coarse|coarsened) (echotexture|echo pattern)], at: {any: [coarse]}}
  increased echogenicity: {terms: [increased (cortical |parenchymal |)(echogenicity|echotexture)], at: {any: [hyperechoic, echogenic]}}
  decreased echogenicity: {terms: [(decreased|reduced) echogenicity], at: {any: [hypoechoic]}}
  increased vascularity: {terms: [increased (vascularity|blood flow), hyperemia, hypervascularity], at: {any: [hypervascular]}}
  decreased vascularity: {terms: [(decreased|reduced) (vascularity|blood flow)], at: {any: [hypovascular]}}
  absent blood flow: {at: {testis: [avascular], ovary: [avascular]}}
  irregular contour:
    terms: [(irregular|nodular) (contour|surface)]
    at: {liver: &uneven [irregular, rough], thyroid: *uneven, kidney: *uneven, uterus: *uneven, prostate: *uneven, spleen: *uneven, pancreas: *uneven}
  lesion: [(hypoechoic|anechoic|isoechoic) (area|structure|region|focus|foci), hyperechoic (area|structure|region), 回声(减低|增强)区, 强光(团|点|斑|带), 液性暗区, 暗区, 透声区]
  rounded contour: {at: {liver: [plump, blunt], any: [plump]}}

places:
  popliteal fossa: [腘窝]
  groin: {terms: [inguinal, inguinal (region|canal), 腹股沟, 腹股沟区], normal: [lymphadenopathy]}
  abdominal wall: [腹壁, 脐部, 脐周]
  posterior trunk: [背部, 腰部, 腰背部, 肩背部, 臀部]
  limb: [arm, forearm, thigh, calf, leg, (upper|lower) extremity, 上肢, 下肢, 上臂, 前臂, 大腿, 小腿, 手背, 手掌, 手指, 足背, 足底]
  face and scalp: [cheek, scalp, forehead, 面部, 面颊, 头皮, 额部, 枕部, 耳前, 耳后]
  knee: [膝, 膝关节(|腔), 髌上囊]
  elbow: [肘, 肘关节(|腔)]
  wrist: [腕, 腕关节(|腔)]
  hip: [髋, 髋关节(|腔)]
  ankle: [踝, 踝关节(|腔)]
  joint, synovium: [synovium, synovial, 滑膜]
  tendon: [(achilles|supraspinatus|biceps|patellar) tendon, 肌腱, 跟腱, 髌腱, 冈上肌腱, 肩袖]

parts:
  skin: [dermis, 皮肤, 皮肤层]
  subcutaneous tissue: [subcutaneous fat, 皮下, 皮下脂肪瘤, 皮下(脂肪|脂肪层|软组织|软组织层|组织), 脂肪层]
  muscle: [intramuscular, 肌肉, 肌肉层, 肌间隙]
  surgical bed: [(operative|resection) (bed|site), surgical site, 原区域, 术区, 手术区, 术野]
  duct: [ductal, 导管]
  upper: [上部, 中上部, 上中部, 上份]
  middle: [interpolar, mid pole, midpole, 中部, 中极, 中份]
  lower: [下部, 中下部, 下份]
  upper pole: [superior pole, 上极, 中上极]
  lower pole: [inferior pole, 下极, 中下极]

sides:
  left: [左(内|外|)叶, 左侧叶]
  right: [右(前|后|)叶, 右侧叶]
  bilateral: [(双|两|左右|左右两|左右侧)(叶|侧叶)]

attributes:
  hypoechoic: [hypoechogenic, hypoechoic (area|structure|region|focus|foci), (very|markedly) hypoechoic, echo poor, (|偏|稍|略|较|极|中|中等偏|等|中等至|中-|等-)低回声, 弱回声, 回声减低区, 低(-|至|)无回声, 低回声为主]
  anechoic: [anechoic (area|structure|region|focus|foci), echo free, sonolucent, 无回声, 低(-|至|)无回声, 液性暗区, 暗区, 透声区]
  very hypoechoic: [(very|markedly) hypoechoic, 极低回声]
  isoechoic: [isoechogenic, isoechoic (area|structure|region|focus|foci), 等回声, 中等回声, 中回声]
  hyperechoic: [hyperechogenic, hyperechoic (area|structure|region), (|偏|稍|略|较|中|中等偏)高回声, (偏|稍|略|较|中|中等偏)强回声, 回声增强区]
  echogenic: [强回声, 强光(团|点|斑|带)]
  mixed echogenicity: [mixed echo, mixed echogenic, 混合(|性)回声, 混合性, 混杂回声, 高低不均回声]
  cystic: [囊性, 囊状, 囊样, 囊性回声]
  solid: [实性, 实质性]
  cystic change: [cystic (degeneration|component|area|space), 囊性变, 囊变, 液化]
  solid-cystic: [cystic and solid, solid and cystic, cystic solid, partially cystic, complex cystic, 囊实(|性), 囊实(|性)混合(|性)(|回声), 囊实性回声, 囊实相间]
  spongiform: [(海绵|蜂窝)(状|样)]
  homogeneous: [homogenous, 均匀, 均质, 尚均, 均一]
  heterogeneous: [heterogenous, inhomogeneous, 不均, 欠均, (不|欠)均(匀|质)]
  coarse: [粗大]
  regular: [规则, 规整]
  irregular: [with (an |)irregular (margin|border|edge)]
  smooth: [with (a |)smooth (margin|border|edge), 光滑, 光整, 平整, 平滑]
  rough: [毛糙, 粗糙, 凹凸不平, 锯齿状]
  lobulated: [lobular, microlobulated, with (lobulated|microlobulated) (margin|border|edge), (大|浅|小|)分叶]
  spiculated: [(小|短|细|长|)毛刺(影|), 蟹足]
  angular: [with angular (margin|border|edge), 成角, 角样, 角状]
  taller-than-wide: [nonparallel, non parallel, antiparallel, 垂直(位|生长), 直立(位|生长), 非平行(位|生长), 前后径大于(左右|横|上下)径]
  wider-than-tall: [平行(位|生长)]
  invasive: [extrathyroidal extension, extracapsular extension, (突破|侵及|侵犯|累及)(|甲状腺)(前|后|)(被|包)膜, (被|包)膜(连续性|回声|)中断]
  exophytic: [外凸, 向外(突出|凸出|突起|凸起)]
  confluent: [matted, conglomerate, 融合, 相互融合, 融合成团, (由|)(两|多|数)个(结节|淋巴结|)(融合而成|相融)]
  benign: [benign appearing, 良性]
  thin-walled: [壁薄, 薄壁]
  rim: [eggshell, egg shell, 环状, 环形, 蛋壳(样|状)]
  curved: [弧形, 弧状]
  tubular: [管状, 管样, 腊肠(样|状)]
  septated: [septation, septa, multiseptated, multilocular, (|强回声|高回声)分隔, 多房]
  halo: [声晕, 晕环, (低|高|强|无)回声(晕|晕环|声晕), 晕, (hypoechoic|echogenic) halo]
  punctate: [点状, 针尖(样|状), (砂|沙)(砾|粒)(样|状), 微钙化, microcalcification]
  acoustic shadowing: [(acoustic|posterior|posterior acoustic|distal) (shadow|shadowing), 声影,
    (echogenic|hyperechoic) shadowing (focus|foci), shadowing (echogenic|hyperechoic) (focus|foci)]
  posterior attenuation: [衰减]
  plump: [饱满]
  comet-tail: [(comet tail|ring down) artifact, 彗星, 彗星尾, 彗尾, 慧星尾]
  posterior enhancement: [(posterior acoustic|acoustic) enhancement, (increased|) through transmission]
  internal echoes: [debris, low level (internal |)echoes, internal echoes, (细密|密集|细小|细弱)点状(|弱|低)回声, 絮状(|低|弱)回声]
  vascular: [(internal|peripheral) (vascularity|blood flow|flow), 丰富, 不丰富, 火海征]
  hypervascular: [丰富, 火海征]
  avascular: [(no|without) (internal|intrinsic) (vascularity|blood flow|flow|color flow|doppler flow), no flow is,
    (no|without) (blood|color|doppler) flow, absent (blood|) flow]
  hilum preserved: [(preserved|normal|) (fatty|echogenic) (hilum|hila|hilus)]
  hilum lost: [(lacks|lacks a|lacking a|loss of|loss of the|loss of its|absent|effaced|no|without|without a) (normal|) (fatty|echogenic) (hilum|hila|hilus)]
  thickened cortex: [cortical thickening]
  mobile: [(随|可随)体位(|改变|变化|改变而|变化而)(移动|活动), 可移动, 移动]
  immobile: [nonmobile, non mobile, 附壁]
  compressible: [可压闭, 可压瘪, 压闭, 压瘪]
  noncompressible: [non compressible, incompressible, 不(能|可)(|被|完全)压(闭|瘪)]
  atrophic: [atrophied, shrunken, 萎缩]
  # The categories of BI-RADS and TI-RADS.
  category 0: [(bi|ti|c ti|acr ti)(-|)rads (|category|分类|分级) 0]
  category 1: [(bi|ti|c ti|acr ti)(-|)rads (|category|分类|分级) (1|i), tr 1, ti-rads tr 1]
  category 2: [(bi|ti|c ti|acr ti)(-|)rads (|category|分类|分级) (2|ii), tr 2, ti-rads tr 2]
  category 3: [(bi|ti|c ti|acr ti)(-|)rads (|category|分类|分级) (3|iii), tr 3, ti-rads tr 3]
  category 4: [(bi|ti|c ti|acr ti)(-|)rads (|category|分类|分级) (4|iv), tr 4, ti-rads tr 4]
  category 4a: [(bi|ti|c ti|acr ti)(-|)rads (|category|分类|分级) (4a|iva)]
  category 4b: [(bi|ti|c ti|acr ti)(-|)rads (|category|分类|分级) (4b|ivb)]
  category 4c: [(bi|ti|c ti|acr ti)(-|)rads (|category|分类|分级) (4c|ivc)]
  category 5: [(bi|ti|c ti|acr ti)(-|)rads (|category|分类|分级) (5|v), tr 5, ti-rads tr 5]
  category 6: [(bi|ti|c ti|acr ti)(-|)rads (|category|分类|分级) (6|vi)]
