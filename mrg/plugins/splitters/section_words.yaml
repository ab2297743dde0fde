# Words that tell which section a sentence belongs to. Case and accents do not count, and the longest entry wins.
# Entries are parted by spaces. `_` joins the words of a phrase, and `*` stands for the rest of a word.

# It says what the images show. No section but the target takes such a sentence.
statement: >-
  there_is there_are there_has_been there_remains is_seen are_seen is_noted are_noted is_present are_present
  is_identified are_identified is_visible are_visible is_evident is_observed is_demonstrated are_demonstrated
  is_detected is_again are_again again_seen again_noted not_seen is_new are_new is_larger is_smaller now_larger
  now_smaller is_stable are_stable is_enlarged are_enlarged has_enlarged has_grown has_resolved have_resolved
  has_developed in_size unchanged unremarkable within_normal_limits is_normal are_normal is_clear are_clear shows
  demonstrates demonstrate reveals reveal measures appears appear projects terminates no_evidence cannot_rule_out
  cannot_exclude cannot_be_excluded not_excluded on_review is_limited are_limited limited_by within_normal show have_developed
  il_existe il_y_a on_note on_observe on_retrouve mise_en_evidence se_observa se_observan se_identifica se_identifican
  se_aprecia se_aprecian se_visualiza se_evidencia observa_se nota_se si_osserva si_rileva si_apprezza zeigt_sich
  zeigen_sich findet_sich finden_sich es_besteht kein_nachweis unauffallig* regelrecht* определяется определяются
  izlendi izlenmektedir 可见 未见 见 显示 探及 可見 未見 認め

# A statement that says only that something exists, which may be a symptom or a view.
presence: there_is there_are there_has_been

# It says what was seen, which beside an earlier study's name is no finding of these images.
past: showed demonstrated revealed was_seen were_seen was_noted were_noted was_found were_found

# It places what stands before it in an earlier study.
citation: on_prior on_previous on_recent on_outside on_the_prior on_the_previous on_a_prior on_a_recent on_an_outside

# It tells of a change since an earlier study, which is a finding.
change: now new worse worsened better improved improvement progressed progression increased decreased resolved stable

# It names something that images show. A history may name it too, as what is known or sought.
sign: >-
  *thorax *thoraces *torax *megaly *megalie *megalia *ectasis *ectasia *ectasie *peritoneum *mediastinum *cephalus
  *lithiasis *oma *omas *osis *itis *pathy *cele *erguss *fraktur
  ptx effusion* opacit* opacif* consolidat* infiltrat* nodul* mass masses lesion* fractur* edema oedema pneumonia*
  pneumonie* neumonia* embol* thromb* aneurysm* dissection hemorrhag* haemorrhag* bleed infarct* ischemi* abscess* cyst
  cysts cystic calcul* calcif* stones gallstone* obstruct* perforat* hernia* dislocat* sublux* tear torn ruptur*
  collaps* congest* emphysem* scar scarring thicken* enlarg* dilat* disten* widen* narrow* elevat* blunt* hyperinfl*
  hyperexp* tortuous deformit* degenerat* densit* lucen* cavit* fluid air gas ascites collection* shift deviat*
  displac* malposition* extravasat* enhancing metasta* tumor* tumour* polyp* volvulus intussusception ileus torsion
  situs foreign_body ground_glass volumes tip tube tubes catheter* pacemaker* sternotomy wires clips normal clear intact abnormalit* occlu* compression erosion* osteophyt*
  epanchement* condensa* foyer* masse oedeme derrame* opacidad* masa lesao versamento addensamento frattura erguss
  verschattung* rundherd* raumforderung* odem stauung пневмоторакс* выпот* перелом* инфильтра* очаг*
  气胸 氣胸 积液 积气 结节 結節 肿块 占位 骨折 影 灶 回声 钙化 增大 增厚 增多 增粗 扩张 囊肿 结石 实变 肺炎 出血 梗死 水肿
  正常 清晰 异常 気胸 胸水 기흉 결절 골절

# With a sign, it describes rather than names it.
descriptor: >-
  large small moderate mild mildly tiny trace minimal massive extensive subtle patchy focal diffuse new free tension
  no cm mm grand grande petit petite volumineux abondant gran pequeno pequena pas_de gross* klein* kein* 大量 少量 多发

side: left right bilateral gauche droit* izquierd* derech* links rechts 左 右

# It opens a question to the radiologist.
request: >-
  evaluate eval evaluation_for evaluation_of assess assessment_for assessment_of rule_out r/o exclude please query
  question check look_for history_of hx_of h/o presents presenting presented complains c/o referred admitted
  year_old years_old y/o yo recherche rechercher bilan descartar valorar evaluar ausschluss frage 排除 排查 了解

# It marks a sign as known or suspected beforehand.
background: >-
  known status_post s/p post suspected suspect suspicion concern concerning there_is_concern there_is_clinical
  there_is_a_history there_is_suspicion outside
  on_prior on_previous on_recent prior previous previously recent recently diagnosed treated history hx ?
  connu* suivi antecedent* conocid* sospecha seguimiento bekannt* verdacht v.a. z.n. zustand_nach kontrolle
  复查 病史 疑 术后 随访

# It says what the examination is for.
purpose: follow_up followup f/u surveillance screening staging restaging protocol line_placement tube_placement

indication: >-
  man woman male female boy girl child infant patient pt gentleman lady old age aged m f pain* ache* *algia cough*
  fever* febrile chills sweats dyspn* sob breath* shortness short wheez* hypox* desaturation* hemoptysis haemoptysis
  sputum productive nausea vomiting diarrh* constipation dysphagia headache* dizz* vertigo syncop* seizure* weak* numb*
  fatigue malaise confusion altered mental status weight loss tender* palpitation* tachy* brady* hypertens* hypotens*
  htn diabet* dm asthma cad hiv sepsis leukocytosis wbc crp d_dimer elevated_d_dimer elevated_wbc elevated_troponin
  troponin smok* nonsmoker tobacco pack alcohol fall fell accident collision mvc mva assault* preop* pre_op* operative
  chemo* radiotherapy therapy treatment antibiotic* anticoag* immuno* travel* exposure contact* symptom* onset sudden
  acute chronic persistent worsening progressive intermittent severe increasing night exertion rales crackles sounds
  pleuritic tightness pressure discomfort complaint* denies reports positive ppd test he she wife husband mother father
  family occupation* work* drug* medication* warfarin *parin *cillin *mycin steroid* dialysis renal_failure fibrillation
  afib arrhythmi* angina dementia influenza anemia anaemia obesity allerg* hematuria haematuria jaundice tingling rash
  arrest hour* day* week* month* year* yesterday today ago last past x one two three four five six several back flank
  sided side anterior posterior mid few decreased increased exam upper lower lung breast heart clinical toux fievre
  douleur* chute fumeur tabagisme ans homme femme jour* depuis thoracique tos fiebre dolor* disnea caida fumador* anos
  varon mujer dias toracico tosse febre febbre dor husten fieber *schmerz *schmerzen sturz atemnot raucher* seit tagen
  jahre*
  咳 嗽 痰 发热 發熱 痛 胸 腹 闷 气促 外伤 体检 天 日 周 月 年 余 岁 男 女 患者 乏力 吸烟

# It is usual in a history, but images can show it too.
diagnosis: >-
  cancer lymphoma leukemia melanoma myeloma infection failure disease injur* stroke tuberculosis tb covid chf copd
  swelling wound resection intubat* trauma surgery transplant pregnan* gunshot postop*

comparison: >-
  none no not nil available unavailable comparison* compared compare comparative correlat* made prior* previous* earlier
  recent most outside dated dating date same_day day today yesterday ago year* month* week* hour* relevant multiple
  back reference review* na there_are_no_prior there_is_no_prior there_are_no_previous there_is_no_comparison
  january february march april may june july august september october november december jan feb mar apr jun jul aug sep
  sept oct nov dec aucun* anterieur* ningun* previo* disponible* keine voraufnahme* voruntersuchung* 无 年 月 日

# It names an examination, as a technique, a comparison or a title does.
examination: >-
  ct cta ctpa mr mri mra pet us xr cr dx cxr kub x_ray* x ray* xray* radiograph* film* ultraso* sonogra* doppler
  mammogra* tomogra* tomosynthesis computed magnetic resonance angiogra* fluoroscop* scan* study studies exam*
  imag* view* v projection* pa ap lat lateral frontal oblique posteroanterior anteroposterior portable mobile bedside
  upright erect semi supine prone decubitus single one two three four series contrast iv wo routine
  cliche* face profil thoracique scanner tdm irm echographie radiografia* rx torax tc tac rm ecografia proyeccion*
  rontgen* ebenen 胸部 胸片 腹部 头颅 正位 侧位 正侧位 平扫 增强 扫描 超声 检查 线

# It names a part of the body that is examined.
part: >-
  chest thorax thoracic abdomen abdominal pelvis head brain neck spine cervical lumbar rib ribs breast thyroid knee hip
  shoulder hand wrist foot ankle elbow arm leg extremity left right bilateral

technique: >-
  technique* obtain* acquir* acquisition* perform* submitted provided taken done generated created reviewed used use
  using utiliz* utilis* administ* inject* given following followed after before during without per standard protocol*
  pulmonary_embolism_protocol axial coronal sagittal transverse helical spiral multiplanar multidetector volumetric
  contiguous reformat* reconstruct* mip mips maximum intensity d section* slice* thin thickness collimation
  intravenous* oral rectal noncontrast non unenhanced enhanced material medium agent iodinated nonionic omnipaque
  isovue iohexol iopamidol optiray visipaque ultravist gadolinium gadavist gadobutrol dotarem ml cc mg mm bolus
  uneventful arterial venous portal delayed phase* sequence* weighted t flair stir diffusion dwi fat suppression tesla
  grayscale gray grey scale color colour spectral real time transducer probe mhz digital inspirat* expirat* lordotic apical consists position*
  dose dlp ctdi* mgy* msv gy total radiation reduc* automat* exposure control adjust* modulation ma kv kvp according
  patient size iterative low high resolution more alara through level lung_apices lung_bases apices bases thoracic_inlet
  diaphragm adrenal* skull base vertex pubic symphysis upper workstation independent also additional data
  normal_inspiration normal_saline tube_current tube_voltage tolerated procedure well complication* shield* breath hold
  coupe* sans avec produit contraste cortes sin kontrastmittel nativ stehen 层厚 层距 重建 螺旋 常规 对比剂 注射

signature: >-
  signed signature electronically digitally dictated transcribed verified approved finalized finalised authorized
  authorised interpreted reported read reviewed personally agree edited report final preliminary findings interpretation
  i me my dr doctor md do phd frcr mbbs prof radiolog* attending resident fellow staff consultant registrar physician
  department hospital clinic centre center medical university imaging date time page phone tel fax id workstation
  images above voice speech recognition software generated created using errors may contain thank you referral referring patient
  本报告 此报告 仅供 临床 医师 医生 参考 不作 证明 医院 放射科 报告单

notification: >-
  findings finding result* above these critical discussed communicated notified called relayed conveyed reported informed
  acknowledged telephone phone person page* read back minutes after discovery time dictation interpretation dr doctor md
  nurse rn physician referring ordering team emergency department

header: >-
  hospital clinic centre center medical university general department radiolog* imaging diagnostic report final
  preliminary original status page hopital clinique service servicio klinikum krankenhaus 医院 放射科 影像科 报告单

# A line that ends with one of these goes on in the next. They are evidence of no section.
filler: >-
  a an the of for to in on at by from with and or as is are was were be been has have had this that which who his her
  not than via since over w s de du des la le les et en un une pour sur el los las y con por para del da e di il der die das
  und mit im von vom bei nach 及 和 与 伴 的

# A time, or a data set's mark for what it took out.
neutral: am pm a.m. p.m. hours hrs xx xxx* th nd rd

# Before a heading's word, one of these makes a subheading, as in "Other findings:".
qualifier: >-
  other additional incidental critical ancillary associated unexpected significant relevant pertinent key main negative
  positive further secondary chronic acute new following these no my prior previous original preliminary autres otros
  otras outros altri weitere
