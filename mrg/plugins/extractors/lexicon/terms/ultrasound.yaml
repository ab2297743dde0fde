# What ultrasound shows in any organ, in English and Chinese.

findings:
  echogenic focus:
    terms: [(echogenic|hyperechoic) (focus|foci|spot)]
    at:
      any: [echogenic lesion, comet-tail lesion]
      breast: &colloid [comet-tail lesion, comet-tail echogenic focus]
      thyroid: *colloid
  calcification:
    terms: [(micro|macro)calcification]
    at:
      breast: &bright [echogenic lesion, echogenic focus]
      thyroid: *bright
      liver: *bright
      spleen: *bright
      prostate: *bright
      testis: *bright
  stone: [calculus, calculi, lithiasis, 结石, 结晶]
  polyp: [polypoid lesion, 息肉, 息肉样(病变|回声|改变|隆起), 隆起性病变]
  seroma: [血清肿]
  hemangioma: [血管瘤]
  lipoma: [脂肪瘤]
  adenoma: [腺瘤]
  epidermal cyst: [(sebaceous|epidermoid|epidermal inclusion) cyst, (皮脂腺|表皮样|表皮)囊肿]
  ganglion cyst: [腱鞘囊肿]
  popliteal cyst: {terms: [popliteal cyst, baker cyst, baker's cyst, 贝克囊肿], at: {popliteal fossa: [cyst, anechoic lesion]}}
  sinus tract: [窦道, 瘘管]
  soft tissue swelling: [(软组织|皮下|皮下软组织)(水肿|肿胀), 软组织间隙增宽]
  diffuse disease: [diffuse parenchymal disease, 弥漫性(病变|改变|损害|损伤)]
  atrophy: {terms: [atrophy], at: {any: [atrophic]}}
  heterogeneous echotexture:
    terms: [(heterogeneous|inhomogeneous) (echotexture|echogenicity|echo pattern)]
    at: {any: [heterogeneous]}
  coarse echotexture: {terms: [(coarse|coarsened) (echotexture|echo pattern)], at: {any: [coarse]}}
  increased echogenicity: {terms: [increased (echogenicity|echotexture)], at: {any: [hyperechoic]}}
  decreased echogenicity: {terms: [(decreased|reduced) echogenicity], at: {any: [hypoechoic]}}
  increased vascularity: {terms: [increased (vascularity|blood flow), hyperemia, hypervascularity], at: {any: [hypervascular]}}
  decreased vascularity: {terms: [(decreased|reduced) (vascularity|blood flow)], at: {any: [hypovascular]}}
  irregular contour:
    terms: [(irregular|nodular) (contour|surface)]
    at: {liver: &uneven [irregular, rough], thyroid: *uneven, kidney: *uneven, uterus: *uneven, prostate: *uneven, spleen: *uneven, pancreas: *uneven}
  lesion: [回声(减低|增强)区, 强光(团|点|斑|带), 液性暗区, 暗区, 透声区]
  rounded contour: {at: {liver: [plump, blunt], any: [plump]}}

places:
  popliteal fossa: [腘窝]
  groin: [inguinal region, inguinal canal, 腹股沟, 腹股沟区]
  abdominal wall: [腹壁]

parts:
  skin: [dermis, 皮肤, 皮肤层]
  subcutaneous tissue: [subcutaneous fat, 皮下, 皮下(脂肪|脂肪层|软组织|软组织层|组织), 脂肪层]
  muscle: [intramuscular, 肌肉, 肌肉层]
  duct: [ductal, 导管]
  upper pole: [superior pole, 上极]
  lower pole: [inferior pole, 下极]

sides:
  left: [左(内|外|)叶, 左侧叶]
  right: [右(前|后|)叶, 右侧叶]
  bilateral: [(双|两)(叶|侧叶)]

attributes:
  hypoechoic: [hypoechogenic, echo poor, (|偏|稍|略|较|极|中|中等偏|等)低回声, 弱回声, 回声减低区, 低(-|至|)无回声, 低回声为主]
  anechoic: [echo free, sonolucent, 无回声, 低(-|至|)无回声, 液性暗区, 暗区, 透声区]
  isoechoic: [等回声, 中等回声, 中回声]
  hyperechoic: [hyperechogenic, (|偏|稍|略|较|中|中等偏)高回声, (偏|稍|略|较|中|中等偏)强回声, 回声增强区]
  echogenic: [强回声, 强光(团|点|斑|带)]
  mixed echogenicity: [mixed echo, 混合(|性)回声, 混合性, 混杂回声, 高低不均回声]
  cystic: [囊性, 囊状, 囊样, 囊性回声]
  solid: [实性, 实质性]
  solid-cystic: [cystic and solid, solid and cystic, partially cystic, complex cystic, 囊实(|性), 囊实(|性)混合(|性)(|回声), 囊实性回声]
  spongiform: [海绵(状|样)]
  homogeneous: [homogenous, 均匀, 均质, 尚均, 均一]
  heterogeneous: [heterogenous, inhomogeneous, 不均, 欠均, (不|欠)均(匀|质)]
  coarse: [粗大]
  regular: [规则, 规整]
  smooth: [光滑, 光整, 平整, 平滑]
  rough: [毛糙, 粗糙, 凹凸不平, 锯齿状]
  lobulated: [lobular, microlobulated, (大|浅|小|)分叶]
  spiculated: [毛刺, 蟹足]
  angular: [成角, 角样, 角状]
  taller-than-wide: [nonparallel, non parallel, 垂直(位|生长), 直立(位|生长)]
  septated: [septation, multiseptated, multilocular, 分隔, 多房]
  halo: [声晕, 晕环, (低|高|强|无)回声晕, 晕]
  punctate: [点状, 针尖(样|状), (砂|沙)(砾|粒)(样|状), 微钙化, microcalcification]
  acoustic shadowing: [(acoustic|posterior|posterior acoustic) (shadow|shadowing), 声影]
  posterior attenuation: [衰减]
  plump: [饱满]
  comet-tail: [comet tail artifact, 彗星, 彗星尾, 彗尾, 慧星尾]
  posterior enhancement: [(posterior acoustic|acoustic) enhancement, (increased|) through transmission]
  internal echoes: [debris, (细密|密集|细小|细弱)点状(|弱|低)回声, 絮状(|低|弱)回声]
  vascular: [(internal|peripheral) (vascularity|blood flow|flow), 丰富, 不丰富, 火海征]
  hypervascular: [丰富, 火海征]
  avascular: []
  hilum preserved: [(preserved|) fatty hilum]
  mobile: [(随|可随)体位(|改变|变化|改变而|变化而)(移动|活动), 可移动, 移动]
  immobile: [nonmobile, non mobile, 附壁]
  compressible: [可压闭, 可压瘪, 压闭, 压瘪]
  noncompressible: [non compressible, incompressible, 不(能|可)(|被|完全)压(闭|瘪)]
  atrophic: [atrophied, shrunken, 萎缩]
  # The categories of BI-RADS and TI-RADS.
  category 0: [(bi|ti|c ti)(-|)rads (|category|分类|分级) 0]
  category 1: [(bi|ti|c ti)(-|)rads (|category|分类|分级) 1]
  category 2: [(bi|ti|c ti)(-|)rads (|category|分类|分级) 2]
  category 3: [(bi|ti|c ti)(-|)rads (|category|分类|分级) 3]
  category 4: [(bi|ti|c ti)(-|)rads (|category|分类|分级) 4]
  category 4a: [(bi|ti|c ti)(-|)rads (|category|分类|分级) 4a]
  category 4b: [(bi|ti|c ti)(-|)rads (|category|分类|分级) 4b]
  category 4c: [(bi|ti|c ti)(-|)rads (|category|分类|分级) 4c]
  category 5: [(bi|ti|c ti)(-|)rads (|category|分类|分级) 5]
  category 6: [(bi|ti|c ti)(-|)rads (|category|分类|分级) 6]
