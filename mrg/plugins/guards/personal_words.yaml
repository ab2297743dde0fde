# The words by which the copy guard tells what an image shows from what is particular to a person.
# English words are given in one form: plurals, tenses, adverbs and British spellings are matched by their stem.

# Words that say nothing by themselves. Between two words that are taken out, they go too.
function: >
  a an the this that these those it its there here which what where when while whether both each either all any some
  several many much more most less least few other another such same own only also too very quite rather so than then thus
  therefore however although though but and or yet if unless as at by for from in into of off on onto out over under to
  toward towards up down upon with within via per since until till during before after above below beneath behind beside
  besides between beyond along alongside across around about against among near next past through throughout outside
  inside underneath despite due because given otherwise overall again still just now currently be am is are was were been
  being has have had having do does did done will would shall should s t etc e g i ie eg vs versus one two three four five
  six seven eight nine ten eleven twelve first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
  former latter xxxx once twice half whose who whom how them they their itself respectively already almost even ever well

# Negation and doubt are never taken out.
modal: >
  no not non nor neither none never without absent absence negative positive free cannot can could may might must
  possible possibility probable probability likely unlikely questionable question doubtful uncertain indeterminate equivocal
  presumed presumably perhaps suspect suspicious suspicion exclude rule favor concern worrisome apparent definite

# These describe a finding, so the word after one is taken for the finding, whether or not it is listed.
descriptors: >
  no left right bilateral unilateral ipsilateral contralateral upper lower middle mid superior inferior anterior posterior
  medial lateral proximal distal central peripheral apical basal basilar bibasilar biapical large small tiny huge massive
  mild moderate severe minimal trace slight marked subtle extensive diffuse focal multifocal patchy multiple solitary
  scattered numerous acute subacute chronic new possible probable likely suspected suspicious calcified displaced
  dilated enlarged thickened ruptured perforated retained metallic radiopaque prominent bulky giant complete partial
  pulmonary pleural cardiac mediastinal hepatic renal splenic aortic abdominal thoracic bony osseous congenital early
  extensive widespread healed healing persistent recurrent residual

# The same, for a run of words. An article may follow.
introductions: [there is, there are, there was, there were, consistent with, compatible with, in keeping with,
  suggestive of, suspicious for, concerning for, concern for, worrisome for, typical of, diagnostic of, indicative of,
  evidence of, signs of, features of, appearance of, findings of, suggests, suggest, suggesting, represent, represents,
  representing, reflect, reflects, reflecting, shows, show, showing, demonstrates, reveals, indicates, indicating,
  exclude, favors, favours, favor, versus, includes, include, such as, secondary to, due to, hearing]

# The word before one of these is an eponym, a brand or a finding.
heads: [is seen, are seen, was seen, were seen, is noted, are noted, is present, are present, is identified, is suspected,
  is evident, is visible, is demonstrated, is in place, sign, hump, line, lines, fracture, fractures, hernia, cyst,
  diverticulum, deformity, lesion, node, nodes, tumor, tumour, syndrome, disease, anomaly, malformation, complex, catheter,
  tube, drain, stent, filter, valve, rod, rods, device, pump, shunt, graft, prosthesis, pacemaker, port, procedure, repair,
  ligament, duct, pouch, artery, vein, muscle, lobe, pattern, appearance, type, grade, score, classification, criteria,
  view, pneumonia, infection, sarcoma, lymphoma, carcinoma]

# What an image shows: anatomy, findings, devices, technique and the words that describe them.
imaging: >
  abdomen abdominal acetabulum acetabular acromion acromial acromioclavicular adnexa adnexal adrenal airspace airway
  alveolus alveolar ampulla ankle annulus annular antrum anus anal aorta aortopulmonary apex apices appendix appendage
  appendiceal aqueduct arch areola arm artery arterial arteriovenous articular atlas atrium atria atrial axilla axillae
  axillary axis azygos azygous back base bile biliary bladder blood body bone bowel brachial brachiocephalic brain brainstem
  branch breast bronchus bronchi bronchial bronchiole bronchiolar bursa caecum cecum cecal calcaneus calf callosum calvarium
  calyx calyces calyceal canal capsule capsular cardia carina carinal carotid carpal cartilage cauda caudate cava caval
  cavoatrial cavity celiac cerebellum cerebellar cerebrum cerebral cervix cervical chamber chest choroid circulation cistern
  clavicle clavicular coccyx colon colonic column compartment condyle conus cord coracoid coronary corpus cortex cortical
  costal costophrenic cranium cranial crest crus cruciate cuff diaphragm diaphragmatic diaphysis digit disc disk dome
  dorsal duct ductal duodenum duodenal dura dural ear elbow endometrium endometrial endplate epididymis epiglottis epiphysis
  equina esophagus esophageal extremity eye face facial facet falx fascia fat fatty femur femoral fetus fetal fibula finger
  fissure flank flexure foot foramen foramina foraminal forearm fornix fossa fundus gallbladder gall ganglia ganglion gastric
  gland glandular glenoid glenohumeral globe glottis gluteal groin gutter gyrus gyri hand head heart hemidiaphragm hemisphere
  hemithorax hilum hila hilus hilar hip horn humerus humeral hyoid ileum ileal iliac ilium inguinal innominate intercostal
  interspace interstitium interstitial intestine intestinal ischium isthmus jaw jejunum jejunal joint jugular junction kidney
  knee labrum lamina larynx leaflet leg lens ligament limb lingula lingular lingual liver lobe lobar lobule lobular loop
  lumbar lumen luminal lung lymph lymphatic malleolus mammary mandible manubrium marrow mastoid matter maxilla maxillary
  mediastinum medulla medullary membrane meninges meniscus mesentery mesenteric metacarpal metaphysis metatarsal mitral
  mucosa mucosal muscle muscular musculature myocardium myometrium nasal neck nerve neural nipple node nodal nucleus occipital
  odontoid omentum omental optic orbit orbital organ orifice ostium ovary ovarian pancreas pancreatic papilla parenchyma
  parenchymal parietal parotid patella pectoral pectoralis pedicle pelvis pelvic penis pericardium pericardial perineum
  peritoneum peritoneal phalanx pharynx phrenic pituitary placenta plateau pleura pleurae plexus pole pons popliteal porta portal
  pouch process prostate psoas pubis pubic pylorus quadrant radius radial ramus rami recess rectum rectal retina rib root
  rotator sac sacrum sacral sacroiliac scalp scaphoid scapula scapulae scapular scrotum segment segmental sella seminal septum
  septa septal shaft shoulder sigmoid sinus skeleton skeletal skin skull space sphenoid sphincter spine spinal spinous spleen
  stem sternum sternal stomach subclavian sulcus sulci symphysis talus teeth tooth temporal tendon testis testicle thalamus
  thecal thigh thorax thumb thymus thymic thyroid tibia tibial tissue toe tongue tonsil trachea tracheal tract tree tricuspid
  trochanter trunk tuberosity ulna ulnar umbilicus umbilical ureter urethra urinary uterus uterine vagina valve valvular
  vascular vasculature vascularity vein vena venous ventricle ventricular vertebra vertebrae vertebral vesicle vessel viscus
  viscera visceral wall window wrist xiphoid zone knob hiatus hiatal inlet outlet cage field girdle bed stripe angle
  abnormal abnormality abscess absorption accessory adhesion aeration aerated agenesis air aneurysm aneurysmal angulation
  anomaly anomalous artifact ascites aspiration asymmetry asymmetric atrophy atrophic attenuation avulsion band bifid bleb bleed
  blunt blur bowing break broken bridge bronchogram bubble buckle bulge bulla bullae bullous burst calcification calcific
  calcium calculus calculi callus cap capping cavitation cavitary change cleft clot cluster coarctation coarse collapse
  collateral collection comminuted compression concretion congestion congestive consolidation consolidative constriction
  contour contraction contusion crack crazy paving crescent crowding crush cuffing curvature curve cyst cystic damage debris
  defect deficiency deformity degeneration degenerative dehiscence demineralization density dense deposit depression
  destruction destructive deviation diastasis dilation dilatation discontinuity dislocation disruption dissection distension
  distention distended distortion diverticulum diverticula eburnation echo echogenic echogenicity echotexture anechoic ectatic
  edema edematous effacement effusion elevation elongation embolus emboli embolism embolic emphysema emphysematous empyema
  encasement engorgement enhancement enlargement erosion eventration excavatum carinatum pectus expansion expansile
  extravasation extrusion exudate exudation failure fibrosis fibrotic fibrous fibroid filling finding fistula flail flap
  flattening flow fluid focus foci fold foreign fracture fragment fullness fusion fused gas gaseous gallstone glass goiter
  goitre granuloma granulomata granulomatous ground groundglass halo haze hazy haziness hematoma hemorrhage hemorrhagic hernia
  herniation honeycomb ileus impaction impingement incarcerated indentation infarct infarction infiltrate infiltration
  infiltrative inflammation inflammatory inflation injury insufficiency intussusception invasion inversus situs
  irregularity irregular ischemia ischemic kink laceration lamellar layering leak lesion level line linear lipping loculated
  loosening loss lucency lucent lump lytic blastic malalignment malformation malposition malrotation malunion marking mass
  masslike meniscal miliary mosaic mottled mucus mucous narrowing necrosis necrotic nodule nodular nodularity nonunion notch
  obliteration obscuration obstruction obstructive occlusion occlusive opacity opacification opacified opaque ossification
  ossific overload patch perforation perfusion phlebolith plaque plate plethora plug pocket polyp prolapse prominence
  protrusion redistribution reflux remodeling resorption reticular reticulation retraction retention rupture saddle scar
  scarring sclerosis sclerotic separation septation sequela sequelae sequestration shadow shift sign signal silhouette sliding
  slip sludge spiculated splaying spot spur stenosis stenotic stone stool straightening strand strangulation streak streaky
  striated stricture strip stripe subluxation swelling swollen tamponade tear torn tension tenting texture thickening thinning
  thrombus thrombi thrombosed torsion tortuous tortuosity traction transposition trapping ulcer ulceration uncoiling unfolding
  uptake varix varices varicose volume volvulus wedge widening bud dextrocardia hydrops steal whiteout lordosis osteophyte
  aneurysmatic flake flaky floccular cord grid mesh net cloud cloudy mist veil beaded fibroglandular architectural infection
  infectious pneumonia pneumonic overinflation effort cephalization eventrated ectopic pregnancy gestational
  anchor anastomosis arthroplasty balloon battery bead biopsy brace bullet button bypass cable cannula catheter cement cerclage
  chamber clamp clip coil coin collar conduit cuffed defibrillator device drain drainage dressing electrode embolization
  excision feeding filter fixation generator graft hardware hook implant instrumentation intubation knife lead ligation loop
  magnet marker material metal monitor nail needle object occluder pacemaker pacer pacing pad patch pellet pigtail pin
  placement plastic port prosthesis prosthetic pump recorder reconstruction removal repair replacement resection ring rod
  screw seed sheath shrapnel shunt sideport spacer splint sponge staple stent stimulator stump support surgery surgical suture
  swab tip tube tubing wire guidewire gauze piercing jewelry necklace clothing bra hair braid snap postoperative
  postsurgical transplant stabilization ballistic projectile shot blade reservoir access dual single triple lumen
  picc ett ng og ngt svc ivc aicd icd lvad cabg tavr ij cvc iabp ecmo peg vp ac cp gi ge si rul rml rll lul lll ggo ptx pe dvt
  aaa sbo cbd sma mca aca pca ica lad rca acl pcl dish djd lv rv la ra ekg ecg swan ganz kerley hampton westermark
  fleischner kommerell chilaiditi bochdalek morgagni zenker boerhaave schatzki harrington hickman dobhoff dobbhoff foley
  ghon pancoast schmorl scheuermann colles bankart lisfranc cobb agatston bosniak stanford debakey rigler douglas
  morison chiari cath portacath mediport hounsfield
  acquisition anteroposterior posteroanterior ap pa axial coronal sagittal oblique frontal decubitus supine prone upright erect
  semi portable projection view image imaging film radiograph radiographic radiology radiological xray x ray ct cta mri pet
  ultrasound sonography sonographic doppler scan study exam examination series slice section phase contrast noncontrast
  unenhanced barium dose resolution technique technical protocol inspiration inspiratory expiration expiratory motion
  rotation rotated position penetration exposure magnification quality limited limitation suboptimal overlap overlying
  overlie superimposed summation comparison compare prior previous earlier interval baseline follow followup screening
  surveillance correlation correlate clinical recommend recommendation advise suggest consider evaluate evaluation assess
  assessment characterize confirm confirmation further additional dedicated repeat needed warranted indicated helpful useful
  document ensure urgent emergent immediate short term long week month year day hour time today recent remote old older
  impression conclusion differential diagnosis consideration etiology cause origin nature sensitivity sensitive available
  obtain perform visualize visible visibility see seen note noted identify demonstrate redemonstrate show shown reveal detect
  observe appreciate appear appearance evidence evident present presence represent reflect indicate indicative consistent
  compatible suggestive typical atypical characteristic specific nonspecific diagnostic keeping related associated secondary
  primary underlying adjacent surrounding accompanying remain remainder rest contain include involve involvement extend
  extension extent project terminate course traverse cross pass enter exit reach lie lying lay sit locate location situate
  site region regional area portion part aspect side sided surface margin marginal border edge outline interface distribution
  pattern configuration shape size caliber diameter dimension length width height depth thickness measure measurement
  approximately roughly maximum maximal greatest total number amount degree grade stage type category class score ratio index
  cm mm ml cc hu centimeter millimeter percent clock o rads bi birads li ti pi
  normal unremarkable clear clarity intact preserved maintained patent symmetric symmetrical symmetry midline center centered
  aligned alignment anatomic anatomical appropriate satisfactory adequate expected good poor limit range borderline top
  stable stability unchanged increase decrease improve improvement worsen worse better progress progression progressive
  regress resolve develop development grow growth shrink reduce reduction diminish persist continue recur advance retract
  remove place insert replace reposition withdraw migrate exchange similar different difference longer significant
  substantial considerable gross obvious notable conspicuous discrete distinct indistinct vague faint ill defined
  circumscribed demarcated sharp smooth rough round oval ovoid spherical tubular curvilinear triangular lobulated flat
  convex concave straight thin thick wide broad narrow deep shallow high low tall big little great major minor main fine heavy
  light dark bright solid subsolid semisolid soft hard hollow empty full filled simple complex mixed uniform even uneven
  homogeneous heterogeneous inhomogeneous confluent isolated localized local generalized general innumerable punctate
  minute dominant predominant dependent ascending descending transverse horizontal vertical longitudinal cephalad caudal
  ventral internal external inner outer superficial extrinsic intrinsic eccentric concentric circumferential contiguous
  continuous active inactive benign malignant aggressive incidental occult physiologic pathologic pathological pathology
  variant variation structure structural component content feature effect result status post state condition disease
  disorder syndrome abut obscure efface compress displace deviate distort encase invade communicate arise occupy fill
  outline silhouetting mimic resemble simulate confirm account attribute lead make made form take give get keep set
  like otherwise especially particularly primarily mainly mostly largely relative essentially somewhat barely nearly
  newly elsewhere respect regard addition combination case point way direction end front bottom lack multilevel
  multisegment bilobar piece sheet bundle streaking dot speck cross blood supply shaped branching trauma traumatic
  age indeterminate senescent habitus mineralization bulk loculation airfluid inflated expanded reexpansion translucency
  transparency transmittance permeability enhanced increased shadowing acoustic posteriorly color colour velocity
  scoliosis kyphosis stenosis thrombosis ankylosis spondylosis exostosis synostosis arthritis arthrosis cirrhosis steatosis
  diverticulosis pneumoperitoneum peritonitis amputation pannus limbus trabecular laryngeal pharyngeal plantar palmar
  testes malleoli chin epigastrium gunshot wound telemetry orif taper discoid circular fusiform saccular spindle lattice
  columnar truncated protrude upward downward outward inward forward backward passage close restricted transmission display
  extreme benefit submit suit definitive become move reside potential entire likewise interpretation found except onset
  complication date correction describe order last allow acuity interim correspond kub alternative shortening purpose plan
  exaggeration believe compensatory diminutive desire vary certain detail raise undergo undergone setting notice thought
  unknown aside reasonable seem critical attach interruption review sparing spasm cell ago injection tenderness pull iv
  larger largest smaller smallest bigger biggest thicker thinner wider widest narrower denser higher highest lowest deeper
  longest shorter clearer fuller greater lesser milder coarser finer later latest estimate weight swallow ingest inhale
  toxicity therapy radiation chemotherapy treatment fall
  penetrate bearing nonrib psv edv vmax vmin ri cdfi resistance waveform compressible mobile mobility fixed tethered adherent exophytic pedunculated sessile mural

# A word of this form is one of those, too.
imaging-forms: >
  (pneumo|hydro|hemo|hemato|chylo|pyo|broncho|bronchi|cardio|thoraco|costo|osteo|spondylo|athero|arthro|chondro|fibro
  |reticulo|lymph|hepato|spleno|nephro|uretero|pyelo|chole|gastro|entero|ileo|colo[sn]|tracheo|esophago|pleuro|veno|vaso
  |arterio|aorto|atrio|ventriculo|cerebro|encephalo|myelo|leuko|cranio|cervico|lumbo|sacro|sterno|vertebro|musculo|neuro
  |adeno|thrombo|angio|echo|sono|radio|dextro|levo|kypho|antero|postero|supero|infero|medio|latero|centri|retro
  |pneumat|intra|infra|supra|juxta|hyper|hypo|micro|macro|pseudo)[a-z]{4,}
  |[a-z]{3,}(phytes?|femoral|thorax|thoraces|ectasis|ectasia|ectatic|megaly|listhesis|lithiasis|liths?|cele|plasia|plastic|trophy|trophic
  |malacia|lysis|penia|penic|ostomy|otomy|ectomy|plasty|pexy|desis|graphy|graphic|gram|scopy|centesis|echoic|dense|intense
  |lucent|lucency|vascular|pleural|cardiac|cardial|hilar|lobar|lobular|segmental|bronchial|tracheal|spinal|vertebral|dural
  |cranial|thoracic|cutaneous|clavicular|sternal|costal|phrenic|hepatic|renal|gastric|peritoneal|pulmonary|mediastinal
  |nodular|nodules?|cystic|articular|chondral|arachnoid|ventricular|aortic|carinal|apical|basal|basilar|esophageal)

# Prefixes that leave a listed word what it is.
prefixes: >
  non un re pre post sub para inter extra trans multi bi tri mid over under semi mal de dis pan epi iso in peri endo
  hemi fore hind

# Diseases. One stays, unless it is said of a person and not of the image.
diseases: >
  cancer malignancy metastasis metastases metastatic tumor tumour neoplasm neoplastic sarcoid tb tuberculous covid corona
  coronavirus sars mers influenza viral virus bacterial fungal fungus parasitic hydatid copd chf ards ild uip nsip ipf asthma
  lupus gout rheumatoid paget crohn hodgkin wegener marfan sickle leukemia sepsis septic hypertension amyloid asbestos
  pneumocystis aspergillus mycobacterial mycoplasma rickets reactive
disease-forms: "[a-z]{2,}(omas?|omata|omatous|itis|itic|osis|oses|otic|iasis|pathy|pathies|pathic|emia)"

# These name a person, or tell of a life. In their sentence, an unlisted word is part of the story.
titles: mr mrs ms miss mx dr doctor prof professor sir madam
stories: >
  lives living lived works working worked employed retired born travel travels traveled travelled traveling trip visited
  emigrated injured admitted transferred complains denies reports aged yo son daughter mother father brother sister
  partner family friend discussed called phoned telephoned notified informed told
# These stand in findings too, as in "the child has croup". Only what such a person "is" is taken for a story.
persons: patient pt he she his her him hers man woman male female boy girl lady gentleman child baby infant
copulas: is was as
# An unlisted word is a name after one of the first, or as the subject of one of the second.
before-a-name: per by
after-a-name: has had who
# After one of these, several unlisted words tell who, where or how.
circumstances: from after following at during while since
places: in to for
# A disease after one of these is the patient's history, unless it is the subject of one of the verbs.
histories: history hx known diagnosed suffers
verbs: has have is are was were appears remains shows now again

# What no image shows. These go from wording that one patient alone has, unless an introduction makes them a diagnosis.
personal: >
  hiv aids vih sida gonorrhea chlamydia herpes hbv hcv overdose addict addiction heroin cocaine methamphetamine cannabis
  marijuana methadone opioid ivdu alcoholic alcoholism drunk intoxicated rape raped assault assaulted abuse stabbed murder homeless
  prison prisoner inmate jail custody police immigrant refugee asylum transgender gay lesbian homosexual prostitute wife
  husband spouse girlfriend boyfriend widow divorced married religion jehovah muslim jewish hindu caucasian hispanic
personal-forms: syphil|schizo|suicid|psych|venere|gonoc

# A number before one of these is a measurement.
units: mm cm m ml cc l mm2 mm3 cm2 cm3 g kg gram grams hu mgy msv percent degree degrees x by 毫 厘

# The characters of Chinese reports on images.
han: >
  的了和与及或为是在于有无未不见可能似考虑疑待排除外其余均各等约较略稍偏呈示显提现所处部位区域侧左右双两单多少数个枚处条片块团点斑线带
  上下前后内中间旁周边缘近远端顶底尖基根背腹头尾深浅表层面段叶极象限角窝沟隙腔道管口门壁膜囊泡孔环弓干支束索丛体颈峡柄
  胸廓肺气纵隔膈心脏包房室瓣主动静脉血冠状淋巴结腺甲乳腋肝胆胰脾肾输尿膀胱列精睾附子宫卵巢盆阴胃肠十二指空回盲阑直乙食咽喉鼻窦眼眶耳颅脑
  髓脊椎柱肋锁肩胛肱桡尺腕掌髋髂骶股髌胫腓踝跟趾骨关节肌腱韧筋皮脂肪软组织神经质实胎羊脐颌腮舌腰臀肢臂腿膝足手晕导总系网斜横水平裂
  纹理影像密度信号声低高强弱混合杂匀粗细糙光滑整齐规则清晰楚模糊欠尚锐钝毛刺分界轮形态大小长宽厚薄径直圆椭类扁弧楔管柱蜂窝格磨玻璃絮云雾粟粒
  增减缩扩张狭窄闭塞阻梗通畅充盈缺损移偏居对称正常异变化改钙液积脓肿胀物瘤癌灶病症炎感染核渗出浸润纤维硬萎陷塌压迫推挤牵拉粘连黏破穿折断脱错
  疝瘘憩息肉石栓夹瘀淤坏死溃疡洞疱透亮含游离播散弥漫局广泛孤立发聚集簇融并伴随继原转复残留术切置入植引流插架钉夹器械金属假弹丝
  彩色频谱丰富稀疏星短棒彗衰伪扫描查检探超视观察测量值范围最计毫厘米级型期性良恶慢急陈旧新轻重著明微隐匿进展好吸收消失稳定同相仿比
  建议请临床步访诊断符征象改术后情况结构排列紊乱走行布延伸累侵犯突凸凹隆起向沿至达自由从以之此该者另还亦仍已再又且但而如因致使被将呈状样
  一三四五六七八九第余几每半全完主要次特殊典具存生成活运呼差佳良抬升降迂曲直僵致疏松退唇赘瘢痕疤癜饱满浑浊沉淤泥沙砂附着漂浮固随体改
  叠遮挡盖限制满意显著确切断续连贯开放关钟方距离乳头副哺窦岛桥丘垂灰白额颞枕脑池蛛硬幕半球卵圆放射冠
  综霉蓝红图葫芦详标记浆胞紧邻受橄榄式年天利吻速波抽治疗梭淡截铺路取得述力辅料敷胶囊蝶翼晕轨枝芽串珠虫蚀鱼蛋壳靶牛莓菜花葡萄齿锯蟹爪镜伞帽
# A finding's name stands after one of the first, or before one of the second.
han-introductions: 见呈示虑疑
han-heads: 状样征形影综病症菌瘤
han-stories: [先生, 女士, 医生, 医师, 家属, 自述, 就职, 居住, 岁]
han-before-a-name: [患者, 病人]
han-personal: [艾滋, 梅毒, 淋病, 乙肝, 丙肝, 精神, 自杀, 吸毒, 酗酒, 强奸, 家暴, 监狱, 服刑, 丈夫, 妻子, 儿子, 女儿, 父亲, 母亲, 先生, 女士]
