# The Chinese terms for the entries of common.yaml.

sides:
  left: [左, 左侧]
  right: [右, 右侧]
  bilateral: [双, 两, 双侧, 两侧, 左右侧, 左右两侧]

findings:
  nodule: [结节, 结节(样|性|状)(病变|病灶|回声), 钙化(性|)结节]
  mass: [肿块, 肿物, 包块, 团块, 占位, 占位(性|)病(变|灶), 肿瘤, 新生物]
  lesion: [病变, 病灶, 异常回声]
  cyst: [囊肿]
  calcification: [钙化, 微钙化]
  fluid: [积液, 积水, 液体, 游离液体]
  gas: [积气, 气体(密度|)影]
  widening: {at: {mediastinum: [dilated]}}
  shift: {terms: [移位, (左|右)(移|偏), 偏移], at: {any: [shifted]}}
  hernia: [疝]
  obstruction: {terms: [闭塞, 阻塞, 梗阻, 截断], at: {any: [obstructed]}}
  stenosis: [狭窄, 变窄]
  aneurysm: [动脉瘤]
  dissection: [夹层]
  embolism: [栓塞]
  filling defect: [充盈缺损]
  hematoma: [血肿]
  abscess: [脓肿]
  inflammation: [炎症, 炎性(改变|病变), 炎]
  malignancy: [癌, 恶性, 恶性(肿瘤|病变), 恶变, 淋巴瘤, 肉瘤]
  metastasis: [转移, 转移(瘤|灶|癌)]
  lymph node: [淋巴结]
  lymphadenopathy: [(肿大|增大|异常|异常肿大|异常形态)(的|)淋巴结, 淋巴结(未见|未见明显|无|无明显|不)(肿大|增大|大)]
  postoperative change: [术后, 术后改变, 切除, 摘除, 全切, 次全切, 根治术, 缺如, 消融术, 移植术]

attributes:
  calcified: [钙化(性|)结节]
  thickened: [增厚, 肥厚, (不|稍|略|偏)厚]
  thin: [变薄, 菲薄]
  dilated: [扩张, 增宽, 增粗, (不|稍|略|偏)(宽|粗)]
  enlarged: [增大, 肿大, 扩大, (不|稍|略|偏)大]
  fine: [细密]
  multiple: [多个, 多发, 多枚, 多处, 数个, 数枚, 数条, 几个, 散在, (三|四|五|3|4|5)(个|枚), 若干, 大小不等]
  round: [圆形, 类圆形, 椭圆形, 卵圆形]
  focal: [局限性, 局限, 局部, 局灶性]
  elevated: [抬高, 上抬, 升高]
  acute: [急性]
  chronic: [慢性]
  old: [陈旧]
  diffuse: [弥漫, 弥漫性, 广泛]
  resected: [切除, 摘除, 全切, 次全切, 根治术, 缺如]

parts:
  lumen: [腔内]
  wall: [壁, 管壁, 囊壁, 内壁, 内中膜]
