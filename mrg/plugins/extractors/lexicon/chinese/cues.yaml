# The words of Chinese grammar. "(a|b|)" is a, b or nothing, and the longest term wins.

# Negation and doubt.
denial:  # Denies the rest of its statement.
  - (未|未能|未再|未曾|未明确|未明显|没有|没|不能)(见|见到|探及|探查到|探测到|探到|测及|测到|记录到|扪及|触及|及|显示|发现|检出|出现|看到|提示)
  - (无|没有|未有|不伴|未伴|不伴有|不考虑|不支持|否认|排除|除外|可排除|可除外|阴性|不明显)
  - 淋巴结(未见|未见明显|无|无明显|不)(肿大|增大|大)
also denied:  # What a denial of these terms denies too.
  nodule: [占位, 占位(性|)病(变|灶), 异常回声]
  echogenic focus: [异常回声]
not: [不, 欠, 非, 未, 不太, 不甚, 不够, 不完全, 不(厚|宽|大|粗)]  # Denies the next description alone.
doubt:  # Doubts what follows.
  - (考虑|疑|疑似|疑为|可疑|怀疑|似|似为|似见|似可见|似可探及|隐约可见|倾向|倾向于|警惕|可能为|可能是|可能系)
  - (不|不能|不能完全|未能|难以|无法|尚不能|未|需|须|待)(除外|排除)
doubt after: [可能, 可能性, 可能性大, 可能大, 待排, 待查, 待定, '?', 疑似, 可疑, (不|不能|不能完全|未能|难以|无法|尚不能|未|需|须|待)(除外|排除)]
normal: [正常, 如常, 无殊, 未见特殊, 正常范围]
abnormal: [异常]
other: [余, 其余, 其他, 其它, 另外的]

# How statements are joined.
see: [见, 新见, 似见, 似可见, 似可探及, 隐约可见, 可见, 探及, 可探及, 可及, 测及, 记录到, 发现, 提示, 显示有, 有, 伴, 伴有, 并, 合并, 并发, 另, 此外, 符合, 诊断, 出现]
another: [另, 另一, 另一(个|枚|处), 此外, 其二, 次大者]
aside: ["(", "—"]  # Begins a remark on what was named: 结节(腺瘤可能).
as: [呈, 为, 表现为]
around: [周边, 周围, 其周]
inner: [(囊性|实性|液性)(部分|成分)(|内), 内, 其内, 内部, 其中可见, 周边, 周围, 其周, 伴, 伴有, 不伴, 未伴, 不伴有]
join: [、, 及, 和, 或, 以及]
above: [上述, 以上, 前述, 二者, 两者]
refers:
  adjective: [较大, 较小]
  "": [大者, 最大, 小者, 最小, 该, 此, 其一, 其中, 之一, 为著, 为甚, 个别, 者, 其二, 次大者, 为主者]
most: [为著, 为甚]
located: [位于]
relative: [距, 距离, 与, 向, 近, 靠近, 邻近, 紧邻, 紧贴, 毗邻, 累及, 侵及, 侵犯, 压迫, 推挤, 高于, 低于, 强于, 类似, 占据, 占满,
  与前(被膜|包膜|壁|方)]
spot: [处, 之间]
same side: [同侧, 远端, 相应, 牵拉性, 邻近胸膜]
beside: [旁, 前方, 后方, 上方, 下方]
parenchyma: [(左|左内|左外|右|右前|右后|双|两|左侧|右侧|双侧|两侧)叶, 实质, 腺体, 腺体层, 残余, 残留, 肌层, 肌壁, 管腔, 囊腔]
complaint: [扫查, 所述, 所指, 自述, 主诉, 病史]  # What is named with these, and not seen, is why the patient came.
history: [临床诊断, 临床病史, 简要病史, 检查目的, 申请目的, 既往史, 现病史]  # Holds up to a heading, or the sentence's end.
heading: [(超声|检查|影像|影像学|ct)(所见|描述|表现|提示|诊断|结论|印象), 印象, 结论, 诊断意见]
advice: [建议, 请结合, 必要时, 随访, 随诊, 以(除外|排除), 以明确]
single: [另一, 另一(个|枚|处), 一, 一个, 一枚, 单个, 单发, 孤立]
each: [各, 均, 分别]
respectively: [分别]
# After a description, these name a finding.
area:
  lesion: [区, 团, 灶, 斑, 带, 光团, 光点, 光斑, 光带, 结构, 信号]
  density: [影]

# Size and change.
size:
  small: [小, 微小, 少量, 微量, 轻度]
  moderate: [中量, 中等量, 中度]
  large: [巨大, 大量, 重度, 大片, 大片状, 大面积]
prior:
  - (较|比|与|同|对比|比较|对照)(前|前片|前次|上次|以前|之前|既往|原片|旧片|老片|术前|治疗前)
  - (前片|前次|上次)
  - (检查|片|年|月|日|超声)(相比|对比|比较)
change:
  new: [新发, 新见, 新增, 新出现]
  unchanged:
    - (无|未见|未有|没有)(明显|显著|明确|)(变化|改变较前)
    - (较前|与前|同前)(无|未见)(明显|显著|)(改变|增大|缩小)
    - (同前|如前|相仿|变化不大|变化不明显|大致同前|较前相似|与前相似)
  resolved: [(已|基本|完全|已基本|已完全)(吸收|消失|消退), 较前消失, (本次|此次|现)(未见|未探及|未显示)]
  better: [好转, 改善, (有所|部分|明显|较前)吸收]
  worse: [加重, 进展]
# These are a change where the report compares with a prior.
trend:
  larger: [增大, 变大, 增宽, 增厚]
  smaller: [缩小, 减小, 变小, 变薄]
  worse: [增多, 增加]
  better: [减少, 减轻, 吸收, 变淡]
  resolved: [消失]

# What a description is about. The same word describes each aspect in its own way.
aspect:
  margin: [边界, 边缘, 界限, 界线, 分界, 境界, 界, 轮廓]
  shape: [形态, 形状, 外形]
  size: [大小, (肝|脾)大小, 体积, 径线]
  diameter: [内径, 管径, 宽度]
  thickness: [厚度, 层厚]
  echo: [回声, 光点, 内回声]
  posterior: [(后方|后壁|后伴|后部|远场|深部|后场)(回声|), 后方伴回声]
  transmission: [透声, 透声性]
  density: [密度]
  lucency: [透过度, 透亮度, 透光度]
  markings: [纹理]
  structure: [结构, 排列, 层次]
  course: [走行, 走形, 位置, 分布]
  flow: &flow [血流, 血流信号, 血供, 血流分布, 血彩]
  hilum: &hilum [淋巴门, 淋巴门结构, 淋巴结门, 淋巴结门结构, 门髓结构, 淋巴门”结构, 门样结构, 门结构]
  cortex: [皮质, 皮(髓质|髓|质与髓质)(界限|分界|界线|结构|)]
  ratio: [纵横比]
  motion: [运动, 活动, 搏动]
  function: [收缩功能]
state:  # ASPECT/ATTRIBUTE
  margin/well-defined: [清, 清晰, 清楚, 锐利, 光整, 光滑]
  margin/ill-defined: [模糊, 显示(不|欠)(清|清晰|清楚)]
  margin/irregular: [毛糙]
  shape/irregular: [失常]
  size/atrophic: [小, 缩小, 减小, 变小, 偏小]
  echo/hypoechoic: [减低, 降低, 偏低, 减弱, 低, 低下]
  echo/hyperechoic: [增强, 增高, 偏强, 偏高, 强]
  echo/coarse: [增粗, 粗, 粗糙, 粗大, 粗乱]
  echo/homogeneous: [均]
  echo/heterogeneous: [紊乱, 杂乱, 强弱不等, 强弱不均]
  posterior/posterior enhancement: [增强]
  transmission/clear content: [好, 佳, 可, 尚可, 良好]
  transmission/internal echoes: [差]
  density/hypodense: [减低, 降低]
  density/hyperdense: [增高, 增加]
  lucency/hyperdense: [减低, 降低]
  lucency/hypodense: [增高, 增加, 增强]
  markings/increased markings: [增强, 增多, 增粗, 增重, 紊乱]
  markings/clear markings: [清, 清晰, 清楚]
  structure/organized: [规则, 规整]
  flow/hypervascular: [增多, 增加, 增强]
  flow/hypovascular: [减少, 稀疏]
  flow/vascular: [增多, 增加, 增强, 减少, 稀疏]
  hilum/hilum preserved: [清, 清晰, 清楚, 存在]
  hilum/hilum lost: [消失, 显示(不|欠)(清|清晰|清楚)]
  cortex/thickened cortex: [增厚, (稍|略|偏|较)厚]
  cortex/thin cortex: [变薄]
  cortex/distinct cortex: [清, 清晰, 清楚]
  cortex/indistinct cortex: [模糊, 消失]
  ratio/taller-than-wide: [(>|大于|≥|大于等于)1, 失调]
  ratio/wider-than-tall: [(<|小于|≤)1]
  motion/hypokinetic: [减弱, 减低]
  function/weak: [减低, 降低, 减退, 下降]
# Aspects that describe a lesion by being seen.
sign:
  vascular: *flow
  hilum preserved: *hilum

# Words that state nothing, and are no sign of an unread finding.
fine: [清, 清晰, 清楚, 自然, 连续, 完整, 良好, 好, 佳, 尚可, 充盈, 存在, 协调, 锐利]
filler:
  - (于|在|的|地|约|示|其|且|但|已|仍|尚|较|稍|略|偏|仅|可|性|状|样|型|部|侧|面|层|段|位|区|点|个|枚|上|下|中|外|前|后)
  - (明显|明确|确切|显著|大致|基本|部分|少许|相邻|为主|以|所见|显示|检查|探查|超声|彩色|多普勒|二维|声像|声像图|图像|切面|患者|男性|女性)
  - (范围|直径|长径|短径|前后径|左右径|上下径|横径|斜径|长度|深度|长|宽|厚|深|最宽|最厚|最深|较宽|较厚|大于|小于|大约|方向|点钟|钟|区域|部位|体表|改变|背侧|腹侧|两点|两相|两年|两次|两端|切口)
  - (意见|描述|复查|定期|结合|临床|请|进一步|平扫|增强后|增强扫描|动脉期|组织|软组织|表面|包膜|被膜|受限|干扰|干扰大|干扰重|干扰较重)
  - (显示|走行)(不|欠)(清|清晰|清楚|满意)
  - (因|受|肠气|气体|遮挡|图像|结果|仅供|参考|系统|主干|起始|餐后|空腹|饮水|床旁|肋下|肋间|造影|始终)
  - (性质待定|性质待查|相通|相连|关系密切|充填|填充|堆积|附着|凸起|突起|突出|征|征象|类|级|回声区域|层次|各层次|各层|探头|加压|弹性成像|弹性|评分)
  - (原|原位|床区|几乎|整个|交界|交界处|分叉|分叉处|底部|基底|近端|中远段|内侧|外侧|深面|浅面|深层|浅层|旁开|另一侧|穿行|绕行|环绕|包绕)
  - (严重|要求|体位|频谱|流速|低速|高速|高阻|低阻|阻力指数|动脉|静脉|血管|搏动性|门型|试验|前位|后位|平位|水平位|所示|范围内|切面内|对侧|表现|液性)
  - (球部|形成|阻塞性|体层|沿|左右叶交界|瘢痕处|瘢痕下方|瘢痕旁|成分|漂浮|伪影|速度)
  - 以(左|右)(侧|叶|侧叶)(明显|显著|为主)
  - (无法|无论|无名|无痛|无创|未分化|不同|大小不等|大小不一|一致|一侧|一般|同时|以来|左右)

# Attributes that English states in other ways.
attribute:
  organized: [有序]
  disorganized: [紊乱, 杂乱]
  patent: [通畅, 畅通]
  symmetric: [对称]
  irregular: [失常态, 失去正常形态]
  central: [居中]
  two: [两个, 两枚, 二个, 两处, 2个, 2枚]
