# The function words and negation cues of the labelers `phrases` and `terms`, in English, Spanish and Chinese.
# Raise RULES_VERSION in tokens.py with any change here.

# Words, separated by spaces. No phrase holds one of the first three groups.
words:
  verbs: >-
    is are was were be been being has have had do does did can could may might should would will
    seen see noted observed found shown show shows showed identified demonstrated demonstrates appear appears appeared
    remain remains remained represent represents representing suggest suggests suggesting present visible visualized
    se es son está están hay existe existen observa observan aprecia aprecian identifica identifican
    visualiza visualizan evidencia evidencian muestra muestran presenta presentan persiste persisten
  others: >-
    a an the this that these those it its there their which who of in on at to from by for with within
    into over under near along than as and or but however although also again otherwise some any other such more most
    very well grossly likely evidence compatible consistent around them
    el la los las un una unos unas este esta estos estas su sus que de del al en con por para sobre
    entre hacia desde como y e o u pero aunque también otro otra otros otras más muy
  chinese: 所见 显示 提示 考虑 以及 位于 其中 其内 一个 见 示 及 和 与 或 并 伴 呈 为 的 于 其 在 有 是 了 且 较 尚 约 一 处 距

  # Further words of a predicate such as "is no longer clearly evident".
  seeing: evident detected appreciated apparent ve ven detecta detectan objetiva objetivan visibles presente presentes
  adverbs: >-
    longer clearly definitely definitively convincingly now currently today completely fully again also
    ya ha han sido queda quedan hoy actualmente claramente completamente
  plural: >-
    are were have son están han quedan observan aprecian identifican visualizan evidencian ven detectan objetivan
    visibles presentes ausentes descartados descartadas resueltos resueltas
  prepositions: in on at within over since with en con
  conjunctions: and y e
  alternatives: or nor o u ni
  # They open a statement of its own after a comma.
  openers: the and with el la los las y con
  # They mark an item as stated, not as one of a denied list: "no pneumothorax, small left effusion".
  qualifiers: >-
    mild mildly minimal slight small tiny trace moderate marked severe left right bilateral stable unchanged persistent
    probable possible probably possibly only just
    leve leves discreto discreta mínimo mínima pequeño pequeña escaso escasa moderado moderada gran severo severa
    izquierdo izquierda derecho derecha bilaterales estable persistente posible sí solo sólo
  relatives: which that who que
  # What is not seen on an earlier study, or on another view, is there.
  elsewhere: >-
    prior previous previously earlier before view projection lateral frontal
    previo previa previos previamente anterior anteriormente antes proyección

# Regular expressions, each matched as whole words.
cues:
  # They deny what follows them.
  negations:
    - no|not|without|neither|nor|none|negative for|absence of|free of|clear of
    - 'sin|ni|tampoco|ningún|ningun[ao]?|ausencia de|libres? de|negativ[ao] para|se (?:descarta|excluye)n?'
  # They are a whole predicate, and deny their subject or else what follows them.
  predicates:
    - 'absent|ruled out|excluded(?! from| on)|resolved|disappeared'
    - 'ausentes?|(?:descartad|resuelt|excluid)[ao]s?|desaparecido'
  # They end a denial, or look like one and deny nothing.
  turns:
    - 'but|however|although|except|apart from|aside from|other than|and(?= there\b)'
    - 'pero|aunque|sin embargo|no obstante|salvo|excepto|y(?= (?:se|hay|existen?|persisten?)\b)'
    - 'not(?= only\b)|no(?= s[oó]lo\b)'
    - '(?:no|not|without)(?= (?:(?:any|significant|appreciable|substantial|definite|definitive|obvious|gross|much|interval|further)(?:ly)? ){0,3}(?:change(?!s of)|(?:increas|decreas|improv|progress|worsen|enlarge)\w* (?:in|of)\b))'
    - '(?:sin|no)(?= (?:(?:se|hay|ha|han|existen?|observan?|aprecian?|evidencian?|presentan?|muestran?|grandes|claros) ){0,3}(?:cambi|variaci|modificaci|aument|disminuci|mejor[ií]a|progresi)\w*(?: (?:significativ|relevante|apreciable|valorable|evolutiv|sustancial)\w*)?(?: (?:en|del?|respecto|con)\b|$))'
    - '(?:not|cannot|should|must|to|partially|partly|nearly|almost|largely|mostly|incompletely)(?: (?:be|been|yet|entirely|completely|fully|totally|definitely|definitively|possible to)){0,3} (?:exclude|excluded|rule out|ruled out|resolved|disappeared|absent)'
    - '(?:no|sin|ni|casi|parcialmente|debe)(?: (?:se|es|está|ha|han|sido|ser|puede|pueden|podemos|poder|pudiendo|permite|posible|completamente)){0,3} (?:descart|exclu|resuelt|desaparecid)\w*'

chinese:
  seeing: 探及|探查到?|探测到|记录到|测及|扪及|触及|闻及|显示|显影|发现|检出|出现|看到|见到|见|及|示
  # Words that begin with 无 and deny nothing that follows them: anechoic, innominate, sterile, amorphous, "cannot", ...
  after_wu: 回声|信号区|灌注区|强化区|名|菌|创|痛性|定形|数|效|法|论|脑|气肺|晶体
  turns: (?:可|仅|另|仍)(?:探及|见|及)|但
  changes: 变化|缩小|减少|减小|吸收|好转|进展
