# The Chinese terms for the entries of chest.yaml, bones.yaml and devices.yaml.

findings:
  density: [(异常|)(致密|密度|高密度|密度增高|阴)影, 异常(低|高|)密度(影|灶|), 金属(密度|)影]
  opacity:
    terms:
      - (磨|毛)玻璃(样|状|密度|)(影|改变|灶|病变)
      - (小|大|淡|斑|条|)片(状|絮状|)影
      - (树芽|铺路石|碎石路)(征|样改变)
      - 胸膜下线(影|)
      - 白肺
    at: {lung: [hyperdense, hyperdense lesion]}
  consolidation: [实变]
  infiltrate: [浸润, 渗出]
  atelectasis: [不张, 膨胀不全, 萎陷]
  scar: [瘢痕灶, 纤维(灶|条索|索条), 陈旧(性|)(病变|病灶|灶)]
  fibrosis: [纤维化]
  honeycombing: [蜂窝(影|肺|样改变|状改变|状影)]
  interstitial lung disease: [间质(性|)(改变|病变|肺炎|肺病)]
  increased lung markings: {at: {lung: [increased markings]}}
  septal thickening: [小叶间隔增厚]
  mosaic attenuation: [马赛克(征|灌注)]
  air bronchogram: [支气管(气像|气相|气象|充气征), (空气|充气)支气管征]
  air-fluid level: [(气液|液气)平(面|)]
  abnormal enhancement: [异常强化(影|灶|)]
  adhesion: [粘连]
  plaque: [钙化(性|)斑块]
  granuloma: [肉芽肿]
  cavity: [空洞]
  emphysema: [气肿]
  bulla: [大(泡|疱)]
  hyperinflation: [过度(充气|通气)]
  lucency: {terms: [透(亮|光)(区|影), 密度减低区], at: {lung: [hypodense, hypodense lesion]}}
  edema: [水肿]
  pulmonary congestion: [肺(淤|瘀)血]
  pneumonia: {at: {lung: [inflammation]}}
  infection: [感染]
  tuberculosis: [结核]
  contusion: [挫伤]
  bronchitis: [支气管炎, 慢支]
  pleural effusion:
    terms: [胸水, 液气胸]
    at: {pleura: [anechoic lesion]}
  pneumothorax: [气胸, 液气胸]
  costophrenic blunting: {at: {costophrenic angle: [blunt]}}
  pericardial effusion: {at: {pericardium: [anechoic lesion], heart: [hypodense density]}}
  atherosclerosis: [(粥样|动脉)硬化, 硬化]
  pneumoperitoneum: [膈下游离气体, 气腹]
  hiatal hernia: [食(管|道)裂孔疝]
  fracture: [骨折, 骨(质|皮质)(断裂|中断|不连续)]
  dislocation: [脱位]
  scoliosis: [侧(弯|凸)]
  degenerative change: [退行性(变|改变), 退变, 骨质增生, 骨赘]
  osteopenia: [骨质疏松]
  bone destruction: [骨质破坏]
  chest wall deformity: {terms: [(桶状|漏斗|鸡)胸], at: {chest: [asymmetric]}}
  endotracheal tube: [气管插管]
  enteric tube: [胃管, 鼻饲管, 营养管]
  chest tube: [胸腔(闭式|)引流管]
  central line: [(中心|深)静脉(置管|导管), picc管, 输液港]
  tube: [引流管, 置管]
  pacemaker: [起搏器]
  stent: [支架]
  surgical material: [金属夹, 内固定, 缝线, 吻合(线|钉)]
  foreign body: [异物]

places:
  lung: [肺, (上|中|下)肺, (上|中|下)肺野, 肺(上|中|下)野, 肺野, 肺部, 肺脏]
  lung, upper lobe: [上叶]
  lung, middle lobe: [中叶]
  lung, lower lobe: [下叶]
  lung, lingula: [舌(段|叶), 上叶舌段]
  lung, base: [肺底]
  lung, apex: [肺尖]
  pleura: [胸膜, 邻近胸膜, 胸腔, 胸膜腔]
  fissure: [(|左|右|双|左侧|右侧|双侧)叶间(裂|胸膜), 斜裂, 水平裂]
  costophrenic angle: [肋膈(角|窦)]
  heart: [心脏, 心影, 心界, 全心, 纵隔心影]
  pericardium: [心包, 心包(腔|膜)]
  mediastinum: [纵隔, 纵膈, 隆突下]
  hilum: [肺门]
  trachea: [气管]
  bronchus: [支气管]
  aorta: [(|胸|腹)主动脉(|瘤)]
  aorta, ascending: [升主动脉(|瘤), 主动脉根部]
  aorta, arch: [主动脉(弓|结)]
  aorta, descending: [降主动脉]
  coronary artery: [冠状动脉, 冠脉]
  pulmonary artery: [肺动脉, 肺(上|下)动脉]
  esophagus: [食管, 食道]
  diaphragm: [膈, 横膈, 膈肌, 膈面, 膈顶]
  chest: [胸廓, 胸部]
  chest wall: [胸壁]
  rib: [肋骨, (前|后)肋]
  spine: [脊柱, 椎体]
  spine, cervical: [颈椎]
  spine, thoracic: [胸椎]
  spine, lumbar: [腰椎]
  clavicle: [锁骨]
  sternum: [胸骨]
  scapula: [肩胛骨]
  shoulder: [肩, 肩关节]
  joint: [关节, 关节腔]

sides:
  left: [左(侧|)叶间(裂|胸膜)]
  right: [右(侧|)叶间(裂|胸膜)]
  bilateral: [双(侧|)叶间(裂|胸膜)]

parts:
  upper: [上肺, 上肺野, 肺上野]
  middle: [中肺, 中肺野, 肺中野]
  lower: [下肺, 下肺野, 肺下野]

attributes:
  ground-glass: [(磨|毛)玻璃, (磨|毛)玻璃(样|状|密度|)(影|改变|灶|病变)]
  crazy paving: [(铺路石|碎石路)(征|样改变)]
  tree-in-bud: [树芽(征|样改变)]
  patchy: [(斑|淡|条|)片, (小|大|淡|斑|条|)片(状|絮状|)影, 斑点]
  linear: [条索, 索条, 片索, 条状, 条形, 线状, 线样, 带状, 胸膜下线(影|)]
  nodular: [结节(状|样)]
  reticular: [网格, 网状]
  subpleural: [胸(膜|模)下, 胸膜下线(影|)]
  hypodense: [低密度]
  hyperdense: [高密度]
  enhancing: [(|轻度|中度|明显|均匀|轻度均匀)强化]
  metallic: [金属, 金属(密度|)影]
  thick-walled: [厚壁]
  pleural retraction: [胸膜(牵拉|凹陷)]
  calcified: [钙化(性|)斑块]
  loculated: [包裹性]
  tortuous: [迂曲]
  flattened: [低平]
  blunt: [钝, 变钝, 圆钝]
