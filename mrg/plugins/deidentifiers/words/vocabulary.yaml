# The words of reports. None is evidence of a name, and each ends one. Lower case, without accents.
# Regular plurals and verb forms need no entry.

# Function words, in English, German, French, Spanish, Portuguese and Italian.
function: >
  a aber about above across after again against al all almost along already als also although always am among an and
  another any ao are around as at au auch aucun aucune auf aus aux avec away be because been before behind bei beim
  being below beneath beside besides between beyond bis both but by can cannot ce ces cette che chez com con could da
  dans das de del della delle dem den depuis der des desde despite di did didn't die do does doesn't don't done dos down
  du due durch during each eight ein eine einem einen einer eines either el eleven elle else em en entre es est esta et
  etc even ever every except few five for four from fue fur further gegen hacia had has hasta hat have having hay he
  hence her here hers herself him himself his how however i if il im in inside instead into is isn't ist it its itself
  just kein keine keinen keiner la las le least les less lo los mais may me might mit more most much must my na nach nao
  nas ne near neither nel never next ni nicht nine no noch non none nor not nothing now oder of off ohne on once one
  only onto or other otherwise ou our out outside over par para pas per pero please por pour que qui rather re regarding
  same sans se sem ses seven several shall she should sich sin since sind six so sobre some sont sous sowie still su
  such sur sus ten than that the their them then there therefore these they this those though three through throughout
  thus tiene till to today together tomorrow tonight too toward towards tras twelve two uber um uma un una und under une
  unless unter until up upon us vers versus very via vom von vor vs war was wasn't we werden were what when where
  whereas whether which while who whom whose why will wird with within without would wurde y yes yesterday yet you your
  zu zum zur

# Before a noun, so that the next word is no person's name.
articles: >
  a an another any dem den der die each ein eine el her his kein keine la las le les los my no our that the their these
  this un una une your

# Words that state no finding.
everyday: >
  able absolute accept access accession accompany accord account accurate achieve acknowledge acquire act action
  activity actual add addendum addition additional address adjust admin administer admission admit adopt adult advice
  advise affiliate african afternoon afterward age agency agent ago agree ai aid aim alarm alert allege allow alone
  alternate alternative amber ambulance american amount anaesthesia analysis anesthesia annual anonymous answer
  answering anticipate anyone anything apparent appear appearance apply appointment appreciate approach appropriate
  approve approx approximately april archive argue arrange arrival arrive art article asian aside ask assess assessment
  assign assist associate assume assurance attach attack attempt attend attention attest attribute audit august
  authenticate author authorise authorize automatic autumn available average avoid await aware baby background bad base
  basis became become bed bedside beeper began begin begun believe benefit berry best better birth bit black bleep blue
  board bond book born bottom box boy brief bring british brought brown build busy cad call callback came cancel cancer
  candidate cannon capture cardiology care carer carry case casualty category caucasian cease cell center centre cerner
  certain certify challenge chance character characterise characteristic characterize charge chart chat check chief
  child children chinese choice choose circumstance city claim clarify class classic classify clerk clinic clinician
  code coincide colleague college combine come commence comment commit communicate community company compare comparison
  complain complete computer concept concern conclude conclusion concur condition conduct conference configure confirm
  connect consensus consent consequence consider consist constant constitute consult contact context continue contribute
  control convention conventional convey convince copy correct correlate correspond cosign count country county couple
  courier courtesy cover create criteria critical cross current cycle daily data date day dear december decide decision
  decline deem definite deliver demonstrate deny department depend depict dept derive describe design designated desire
  desk despite detail determine dictate die died differ difference different difficult difficulty digital direct
  directly director disagree disappear discard discharge discontinue discover discrepancy discuss display dispose
  distinguish distribute district divide dob document door draft dramatic drink drive duty earlier early easy eat edit
  effective electronic electronically element else email emerge emergency employ employee enable encounter encourage end
  energy english enough enrol enroll ensure enter entrance epic equipment equivalent error especially essential
  establish estimate european eval evaluate evening event eventual exact exam examine example exceed excellent exchange
  exhibit exist expect experience experiment explain exposure express ext facility fact factor family far favor
  favorable favour favourable fax february feel fell fellow felt female fifth fig figure file final finalise finalize
  find finish first flood floor focus follow food form former forward found fourth french frequent friday friend frost
  fully future gain gave gender general generate gentleman german get girl give given glove go goal gold good got gown
  gradual gray green grey group guardian guess guidance gyn gynae handle happen health hear held help helpful heme
  highlight hispanic hold home hood hope hospice hospital hour house household human id idea ideal identify ignore
  illustrate immediate imply important inability inadvertent inbox include incorporate indeed independent indian
  indicate individual infant inform information initial inpatient input insist institute institution instruct intend
  intensive intent interest interim intermittent interpret introduce investigate issue item january jehovah job judge
  july june junior keep key kick kin kind kit knew know known lab lack lady lake language last late later latter learn
  leave led let letter life like likelihood likely likewise line link list live local locum look lot made mail main
  maintain maintenance make male man manage manager manifest manner many march market maybe meaning meantime meanwhile
  medic medical medicine meet meeting member men mention merit message method midnight midwife mind minute mode model
  modify moment monday money month morning move mrn n/a name national nature nearby nearly necessary need neither
  network neuro night nil noon norm notable note notice notify novel november null number nursing obgyn object observe
  obtain occasion occasional occur october offer office officer offset often okay old omit onc oncology ongoing online
  operator opinion oppose option oral order organise organize original ortho orthopaedics orthopedics outcome outline
  outpatient overnight own pacs paeds page pager pair panel paper paramedic parameter parent particular party past pay
  pearl peds pending people percent percentage perform perhaps period peripheral permit person personal personally
  personnel pgy pharmacy phone physician picture piece plan plus point police policy pool portal possible powerscribe
  practice preclude predict prefer prelim preliminary prepare prescribe present presume prevent previous price primary
  principal prior priority privacy private problem proceed produce program prompt proper propose protocol prove provide
  public purpose put qualify quantify query question quick quite rad radiology rads rather reach read readback ready
  real realise realize reason receipt receive receiving recent recheck recognise recognize recommend record recover red
  redacted refer reference referral refuse regard regardless regimen regional register rehab reject relate relay release
  relevant reliable rely remain remainder remark remarkable remind remote render repeat reply report represent request
  require requirement research resemble reserve reside resident respect respond response responsible result resume resus
  retire retrieve retry return review rice ris room rose routine rule run rural rx said same satisfy saturday saw say
  scenario schedule search seat second secondary secure see seek seem seen select self send senior sense sent september
  serve service session set setting seventh sex shall share she show shown sign signature significance site situation
  sixth smart snow society software solve someone sometimes somewhat soon sort source spanish speak special specialist
  specialty specify spoke spoken spring ssn staff start stat state status stay steel storm stress student study subject
  submit subsequent substantial succeed success successful suffice sufficient suggest suit suitable summary summer sun
  sunday supervise supplement support suppose sure surgery survey sustain sweet swift switch switchboard system table
  take taken talk task teach team technical tel telephone tell temp temperature tend tertiary test text thank thanks
  theater theatre theory therapy thing think third thorough thought threshold thursday time told tolerate took tool
  topic town train trainee transcribe transfer transmit transport travel treat treatment trend triage trial trigger trip
  trouble trust try tuesday twice type ultimate unable unavailable undergo undergone understand undertake underwent
  unfortunate unidentified unit university unknown unlikely unnamed unspecified unusual update upgrade upload urban
  urgent uro use useful usual utilise utilize valid value various vary vehicle verbal verbally verify veriphy version
  visit visitor voice voicemail wait walk want ward warn warrant wash watch way wean wednesday week weekend welcome well
  went whenever wherever white wife winter wish witness woman women wonder wood word work worker worklist workstation
  workup worry worth write written wrong wrote xxxx xxxxx xxxxxx year yellow yield young

medical: >
  aaa abd abdo abdomen abdominal abdominis aberrant ablate abnormal abnormality abortion abrupt abscess absence absent
  abuse abut abutment accessory accident accumulate acdf acetabulum achalasia ache acid acinar acinus acl acom acoustic
  acr acromion active acute adc adenoid adenoma adequate adhesion adhesive adipose adjacent adnexa adrenal advance
  aerate aeruginosa af afebrile affect afferent afib agenesis agger agitate agonal aicd aids air airspace airtrapping
  airway aki ala alar alcohol alcoholic align alive allergic allergy alpha als alter alveolar alveoli alveolus
  ambulatory amniotic amorphous amplitude ampulla amputee ams amyloid amyloidoma ana anal anasarca anatomy anchor
  anconeus anechoic anemia aneurysm angina angio angle ankle annular annulus anomaly anorexia anorexic anosmia antalgic
  anterior anti antibiotic antigen antiviral antrolith antrum anus anxiety anxious aorta aorto ap apd aperture apex
  aphasia apical apices apnea apneic apnoea apophysis appendage appendix appetite aqueduct arachnoid arc arcade arch
  arcuate ards area areola arm arrest arrhythmia artefact arteria artery artifact arvc asbestos ascend ascites asd
  asleep aspect aspirate aspirin assault assay asthenia asthma asthmatic asymmetric asymmetry asymptomatic ataxia
  atheroma athlete atlas atresia atria atrial atrium atrophy attenuate atypical augment aura aureus auricle autistic
  avascular avid avium avm avn avr avulse awake axial axilla axis axr azygos azygous back bacteria bacterial bal balloon
  band bariatric barium barrel basal base baseline basilar basilic basivertebral beak beam beat bedbound bedridden belly
  bend benign beta bezoar bi bibasal bibasilar biceps bicipital bicornuate bicuspid bifid bifida bifurcate big bilat
  bilateral bile biliary bilious bilobed biloma biopsy bipap bipartite birads bite bka bladder blast bleb bleed blind
  bloat block blood bloody blowout blunt blur blurry blush bmi bnp body bolus bombe bone bony border borderline boundary
  bow bowel bowing bpd bph brace brachial brachium brady brain brainstem branch brca break breast breath breathe
  breathless breech bregma brevis bridge bright brisk broad broke broken bronchi bronchus bruise bruit bso bubble buccal
  buckle bud bulb bulge bulk bulky bulla bullae bullet bullous bump bundle burden burn burr bursa bursal burst butterfly
  buttock buttress bypass cabg cachectic cachexia caecum cage calcaneal calcaneus calcar calcific calcify calcium
  calculi calculus calf caliber calibre caliectasis callosum callus calvarium calyceal calyces calyx canal canaliculus
  cancellous cancer cannula cap capillary capitate capitellum capsule car carbuncle carcinoid cardia cardiac carina
  carinatum carotid carpal carpus cartilage caseous cast catamenial cataract catheter cauda caudad caudal caudate cause
  cava caval cavern cavernoma cavitary cavitate cavity cavoatrial cavum cavus cbd cca ccu cdc cdfi cea cecal cect cecum
  celiac cellulitis cement central centrilobular cephalad cephalic cerclage cerebri cerumen cervical cervix chain
  chamber change channel cheek chemo chemotherapy chest chf chiasm chill chin choke chondral chord chordoma choroid
  chromatid chronic chylous cicatricial cigarette ciliary cingulate circle circumferential circumflex circumscribe
  cirrhotic cistern cisterna ckd claustrophobic claustrum clavian clavicle clean clear cleft clinical clip clivus cll
  clonus close clot cloud club clubfoot cluster cmf cmv cns co coalescent coalition coapt coaptation coarctation coarse
  coarsen cobblestone cocaine coccyx cochlea cochlear coeliac coil cold coli colic collagen collapse collar collateral
  collect colliculus collision colloid colon colonic color colour column coma comatose combative comet comfortable
  comminute commissure common compartment compatible complex component compress concave concha concussion condyle
  confluence confluens confluent confuse congest congestive conglomerate conjoined conjunctiva conscious consistent
  consolidate conspicuous constrict contain content contiguous continuous contour contra contract contrast contuse conus
  convex cooperative copd cor coracoid cord core cornea corner cornu corona coronal coronary corpus cortex cortical
  costa costal cough course cov covid coxa cpa cpap cpr crack crackle cramp cranial cranium crash crazy creatinine
  crepitus crescent crest cribriform cricoid crossover croup crowd crp crt cruciate crura crus crush crypt csf cspine ct
  cta ctpa cuboid cuff cul culture cuneiform cupola curvature curve curvilinear cusp cut cutaneous cva cvc cvl cxr
  cyanosis cyanotic cylindrical cyst cystic cytokine damage dark dcis ddd de dead deaf death debride debris decease
  decompress decrease decub decubitus deep defect defibrillator deficit define deform degenerate degenerative degree
  dehisce delay delirium delta deltoid demarcate demented dementia dengue dens dense density dental dentate denude
  dependent deposit depress depth dermoid descend desmoid destroy destructive detach detect develop deviate device dexa
  dexter dextro diabetes diabetic diagnose diagnostic dialysis diameter diaphoresis diaphragm diarrhea diarrhoea
  diastole dic differential difficile diffuse digit digitorum dilatation dilate dimer diminish dip diploic dirty disc
  discogenic discoid discomfort discrete disease dish disk dislocate dislodge disorder displace disrupt dissect distal
  distant distend distinct distort distress diurese diuresis diverticula diverticular diverticulum dizziness dizzy djd
  dka dlp doe dolichoectasia dome dominant donor doppler dorsal dorsi dorsum dos dose dot double doubt drain drainage
  drift drip droop drop drowsy drug drunk dry dsa dual duct ductus dull duodenum duplex dura dural dvt dwarf dwi dxa dye
  dynamic dys dysfunction dysplastic dyspneic dyspnoeic ear ebus eca eccentric ecchymosis ecg echo eclampsia ecmo
  ectasia ectatic ecto ectopic ed edema edge eeg ef efface effect efferent effluent effort effusion egd egg ekg
  elastography elbow elderly electrode electrolyte elevate elongate emaciated embed emboli embolism embolus embryo
  emesis emissary empty empyema ems encase endo endoleak endplate enema engorge enhance enlarge ent enteric enterolith
  enthesophyte entire entry enzyme epi epicardial epidermoid epididymis epidural epiglottis epilepsy epileptic
  epilepticus episode epistaxis equal equina equivocal er ercp erect erode eschar esrd ethmoid etoh ett eus evar evd
  eventration evidence evident eviscerate evolve exacerbate excavatum excess excise exclude exert exertion exit
  exophytic exostosis expand expansile expiratory expire expose extend extensive extensor extent external extra
  extravasate extremity extrude extubate exuberant exudate eye fabella face facet facial faecal faeces fail failure
  faint fair falciform fall false falx fap fascia fascicle fast fasting fat fatal fatigue fatty fda fdg feature febrile
  fecal fecalith fecaloma feces feed feet femoral femoris femur fenestrate ferritin fetal fetus fever fiber fibre
  fibrillation fibrin fibroid fibula field fiesta fill film filter filum fimbria finding fine finger firm fissural
  fissure fistula fit fix flail flair flank flap flare flash flat flatten flavum fleck flex flexor flexure float
  flocculent florid flow flu fluid fluoro flush flutter fna foam focal foci focus foetal foetus fold follicle follicular
  followup fontanelle foot foramen foramina foraminal force forceps forearm forefoot forehead foreign fornices fornix
  fossa fovea fraction fracture fragment frail frailty frank free fresh friable front frontal frosted frozen full
  fulminant fumigatus function functional fundus fungal fungi fungus fuo fuse fusiform fusion fuzzy gadolinium gait
  galeal gall gallbladder gallstone gamma ganglia ganglion gangrene gap gas gaseous gastric gastrocnemius gauze gb gbm
  gcs generator geniculate genu geode geographic gerd geriatric germ gestation ggn ggo gi giant gibbus girdle gist gland
  glass glassy glenohumeral glenoid glioma gliosis global globe globus glomus glottis glucose gluteal gluteus goiter
  goitre gonad gord gossypiboma gout gracilis grade gradient graft granular grave gravid gravida gre great greenstick
  groin groove gross ground groundglass grow growth gsw gu guard guide guidewire gum gunshot gurney gut gutter
  gynecomastia gyri gyrus habitus hair half hallux halo hamartoma hamate hamstring hand hard hardware hasta haste
  haustra haustral haze haziness hazy hcap hcc hcm head headache heal healthy heart heartburn heavy heel height helical
  hemi hemiplegic hep hepatis hernia herniate herpes heterogeneous heterogenous hiatal hiatus hiccough hiccup hida high
  hila hilar hilum hilus hip hippocampal hippocampus history hiv hoarse hocm hole hollow homeless homogeneous homogenous
  honeycomb hook horizontal horn horseshoe hot hrct htn hu huge humeral humerus hump hurt hyaline hydatid hydro
  hydrocele hydrops hygroma hymen hyoid hyper hypo hypoxia hypoxic iabp iac ibd ibs ica icd ich ictal icterus icu idc
  idiopathic ihd ii iii ij ild ileal ileo ileocolic ileum ileus iliac ilium ill illness im image immobile immobilize
  immune impact impaction impair impinge implant impression improve incarcerate incident incidental incisor incomplete
  incontinence increase incus indeterminate index indication indistinct indolent induce indwelling infantile infarct
  infect inferior infiltrate inflame inflate inflow influenza infra infundibulum inguinal inhale inhomogeneous inject
  injure injury inlet inner innominate innumerable insert inspiratory inspire inspissate insufficiency insula insulin
  intact intense intensity inter interface internal interstice interval interventional intestine intima intoxicate intra
  intubate intussusception invade invaginate invasive inversus invert involute involve iodine ipf ipmn iris iron
  irregular ischial ischium island iso isodense isolate isthmus itch iucd iud iugr iv ivc ivf ivh ivp ivu jaundice jaw
  jejunum jet jirovecii joint jugular junction juxta kansasii keloid kernicterus kidney kink knee knob knot knuckle kub
  la label labia labial labor labour labral labrum lacerate lack lacrimal lactate lacuna lacunar lacune lad lam lambdoid
  lamella lamellae lamellar lamellate lamina laminae lao large larynx lat latent lateral latissimus lattice lava lax
  layer lbbb lcis lcx lead leaf leaflet leak lean left leftward leg leiomyoma length lengthy lens lenticular lentiform
  leptomeningeal lesion lesser lethargic lethargy levator level levo lie ligament ligamentum light lightheaded lij lima
  limb limbic limbus limit limp line linear lingual lingula lingular lip lipid lipo lipoma lipomatous liquid liver ll
  lle lll llq lmp load lobar lobe lobule lobus loc localise localize locate lock loculate locule loe long longus loop
  loose lordosis loss lost low lower lpo lspine lucency lucent lue lul lumbar lumen lump lunate lung lupus luq luxation
  lv lvad lvef lvh lying lymph lymphoma lysis lytic mac macerate macro macrophage macula macular magna magnum mai major
  mal malacia malaise malaria malignant malleolus malleus malrotation malunion mammary mammo mandible mandibular mantle
  manubrium margin marginal marinum mark marker marking marrow mask mass masseter massive mastoid material matrix matted
  matter mature max maxilla maxillary maximal maximum maximus mca mci mcl mcp mdt mean measles measure meatus meconium
  media medial median medium medius medulla medullary mega melanoma melena mellitus membrane memory meninges meniscal
  menisci meniscus menopausal mental mesh mesial meso mesothelioma met meta metabolic metacarpal metal metallic
  metatarsal mets mi mibg mibi micro micu mid midbrain middle midfoot midgut midline midlung midpole midshaft midzone
  migraine migrate mild miliary milk mimic min mineral mini minimal minimum minimus minor mip miscarriage miss mitral
  mix mlo mobile moderate modest moist molar mole monitor mono morbid moribund mortise mosaic motion motor motorcycle
  mottle mouth moyamoya mpa mpr mra mrcp mri mrsa mrv mtp mucinous mucocele mucoid mucosa mucous mucus muga multi
  multicystic multigravida multiparous multiple mumps mural murmur muscle musculus mute mva mvc mvr mycetoma mycotic
  myeloma myoma myometrium myxoma nabothian nad nadir nafld nail nares narrow nasal nash nasopharynx native natural
  nausea nauseous navel navicular ncov nec neck necrosis needle negative neo neonatal neonate neoplasm nerve nervus
  neural neutral neutrophil new newborn ng ngt nhl nick nicu nidus nih nipple nj nodal node nodular nodule noise non
  nonsmoker nonspecific nonunion nonverbal normal nose notch notochord npo nsclc nsip nstemi nuchal nuclear nucleus
  nulliparous numb numerous nutcracker oa obese obesity oblique oblong obscure obstruct obstructive obtund obturator
  obvious occiput occlude occult oct ocular odontoid oedema og ogt oif olecranon oligemia omental omentum oncall
  oncocytoma onset ooze op opacify opacity opaque open operate operative operculum opll opportunistic optic optimal or
  orbit orchitis organ organism orient orif orifice origin os osa osh ossa osseous ossicle ossify osteophyte ostia
  ostium ostomy otolith outer outflow outlet outline output ova oval ovale ovarian ovary overall overdose overlap
  overlay overlie overload overlying overt overweight ovoid oxygen pa pace pacemaker pacer pack pacu pad paediatric pah
  pain painful palate palatine pale palliative pallor palm palmar palpable palsy pan pancreas pannus papilla papillary
  papilloma para paraganglioma paralyse paralysis paralyze paraplegic parietal parotid pars part partial particle
  parturient pass passive patch patchy patella patency patent pathogen pattern patulous pauci paving pca pcl pcom pcp
  pcr pda pe pea peak pectus pedal pedestrian pediatric pedicle peduncle pedunculate peel peep peg pellucidum pelvic
  pelvis penetrate penis penumbra percutaneous perforate perfuse peri perineum periphery permanent peroneal peroneus
  persist persistent pertussis pes pessary pet petrous pfo phalanges phalanx pharynx phase pheochromocytoma phlegm
  phlegmon phrenic phrygian physeal physis pial pica picc picu pid pierce pigtail pillar pilon pin pineal pink pip
  piriformis pisiform pit pituitary pivot pjp place placenta plafond plain planar plane plantar planum planus plaque
  plasma plasmacytoma plate plateau platelet platelike platysma pleomorphic plethora pleura plexus plica plug plump pna
  pocket pod polar pole poly polyp polypoid pons pontine pool poor popcorn popliteal porcelain port porta portable
  portal portion position positive post posterior postop postpartum posture potential pouch power ppd ppm pre
  predominant preeclampsia pregnancy pregnant preop pres presacral presence preserve pressure preterm previa priapism
  primigravida probable probe procedure process prodrome product productive profile profound profunda progress
  progressive project prolapse proliferative prolong prominence prominent prone prophylaxis proptosis prostate
  prostheses prosthesis prosthetic protein protrude proximal pruning pruritic psa psc pseudo psoas psych psychiatric pta
  pterygoid ptosis ptx pubic pubis pudendal pulsatile pulse pump punctate puncture pupil pure purulent pus putamen pvd
  pylori pyloric pylorus pyogenic pyramid pyrexia quad quadrant quadriceps quadriplegic quality quiet ra racemose radial
  radiate radical radii radius raise rales rami ramus random range ranula rao rapid rare rash rate ratio raw ray rbbb
  rca rcc rds react reactive recanalize recess rectal recti rectum rectus recumbent recur recurrent reduce redundant
  reflect reflex reflux reformat region regress regular relapse relative relax relief remnant remodel remove renal
  repair replace resect residual residue resolve rest restless restrain restrict retain rete reticular reticulate retina
  retinaculum retract retro reveal reverse revise rheum rheumatoid rhomboid rhonchi rhythm rib rickets ridge right
  rightward rigid rigor rij rim rind ring rise risk rle rll rlq rml rod roi roll roof root rostral rotate rotator rough
  round rpo rsv rta rub rubella rue rugae rugal rul rule rupture ruq rv sac saccular sacral sacrum saddle safe sag
  sagittal sah saline salivary sample saphenous sarcoid sarcoma sars sartorius satellite satisfactory sats sbo sca scab
  scale scalene scallop scalp scan scanner scant scaphoid scapula scar scatter scc schwannoma sciatic sciatica scimitar
  sclc sclera score scout screen screw scrotal scrotum scurvy sdh seal sebaceous section sedate sediment seed segment
  segmental seizure sella semi seminal seminoma senescent sensitive sentinel separate sepsis septa septal septate septi
  septic septicemic septum sequela sequelae sequence sequestrum serial series serious seroma serosa serous serpiginous
  serrate serratus serum sesamoid sessile severe shadow shaft shaggy shallow shape sharp shear sheath sheet shell shield
  shift shin shock short shorten shortness shot shotty shoulder shrapnel shrink shunt shunting si sialolith sick sickle
  sicu side sigmoid signal significant silent silhouette silicone similar simple single sinister sinus sinusoid siphon
  sirs sit sitting situ situs size skeletal skeleton skin skip skull slab sle sleep sleeve slice slide slight slim sling
  slip slit slope slow sludge slur sma small smallpox smear smoke smoker smooth smv snore sob soboe socket soft soil
  sole soleus solid solitary somnolent sore sound space spare sparse spasm spastic specific specimen speck spect
  spectrum speech spermatic sphenoid sphere spherical sphincter spicule spigelian spike spill spina spinal spine spinous
  spiral splay spleen splenic splenium splenule splint split sponge spot sprain spread spur sputum squamous square stab
  stable stage staghorn stain stalk stand standard stapes staple stasis static station steady steal steatosis stellate
  stem stemi stent step stepdown sterile sternal sternum steroid stiff stigmata stillbirth stimulator stipple stippled
  stir stoma stomach stone stool stop straight straighten strain strand strangulate streak streaky stress stretch
  stretcher striae striate stricture stridor string strip stripe stroke stroma strong structure strut stump stuporous
  styloid sub subacute sublux subluxation subluxe subtle suction sudden suffer sulcal sulci sulcus sunburst super
  superficial superimpose superior supinator supine supple supply supra surface surgical surround surveillance suspect
  suspicion suspicious suture suv svc svt swab swallow sweat swell swelling swi swirl swollen symmetric symmetry
  symphysis symptom symptomatic synchondrosis syncope syndesmosis syndrome syphilis syrinx systole tablet tachy
  tachypneic tag tah tail talar tall talus tamponade tangle tap taper target tarsal tavi tavr tb tbi tear technique
  tectum tee teeth tegmen telemetry temple temporal tender tendinous tendon tense tension tent tentorial tentorium
  teratoma teres term terminal terminate testes testicle testis tether tetralogy tevar texture tfcc tha thalami thalamus
  thecal thenar thick thicken thigh thin thorn thr throat thrombi thrombus thumb thymic thymoma thymus thyroid tia tibia
  tibial tight tilt tinge tingle tinnitus tiny tip tips tirads tire tissue tka tkr tmj tobacco toe tof tone tongue
  tonsil tooth top tophi tophus torn torsion torso tortuous torus total touch toxic tpn trabecula trabecular trace
  tracer trach trachea tracheal track tract traction traffic trans transient transit translucent transplant transverse
  trap trapezium trapezius trapezoid trauma tree tremor tri triangle triceps trigeminal trigone triple trivial
  trochanter trochlea troponin truck true truncus trunk tspine tte tubal tube tuber tubercle tuberous tubing tubular
  tuft tumor tumour tunica tunnel turbid turbinate turn turp twig twin twist tympanic typhoid typical uac uc uip ulcer
  ulna ulnar ultra ultrasound umbilicus uncal uncertain unchanged uncinate unclear unconscious uncooperative
  uncovertebral uncus underlying undulate uneven unfold uni uniform unilateral union unremarkable unresponsive unstable
  unsteady unwell upj upper upright upset uptake urachus urate ureter urethra urge urgency uri urinary urine urinoma
  urti us usg uss uteri uterine uterus uti utricle uvc uvj uvula vacuum vagal vagina vaginal vague valgus vallecula
  valve vanishing variable variant varicella varices varicocele varicose varix varus vasa vascular vasogenic vastus vats
  vault vegan vegetation veil vein vena venous vent ventilate ventilator ventral ventricle vera vermian vermiform vermis
  vertebra vertebrae vertex vertical vertigo vesical vesicle vessel vestibular vestibule via viable vibe view vigorous
  villous viral virus viscera visceral viscous viscus visible vision visual visualise visualize vital vitreous vocal
  void volar volume volvulus vomer vomit vp vsd vte vulva vur waist wall washout waste water watershed wave wbc weak
  wear web wedge weight wet wheelchair wheeze whiplash whirl whiteout whole whorl wide widen widespread width window
  wing wire withdraw wnl womb worrisome worse worsen worst wound wrap wrist xanthoma xiphoid xr xray yolk zone zoster
  zygoma zygomatic

# Medical words in German, French, Spanish, Portuguese and Italian. In English text they can be names.
foreign: >
  abszess acude adipos adnexe aguda agudo aigu aigue aine alite allonge alto amas ambos anse aorte assis assise aszites
  auffallig aufnahme aumento ausgedehnt ausgedehnte ausschluss baco bajo bassin bauch bazo beatmet becken befund beide
  beidseits bein belastung berichtet beurteilung bilan bipedestacion blando blase blut blutung boca bras brazo bruch
  brust cabeza cadera calculo cara cayado cerveau cheville codo coeur col colonne columna conducto consciente consulta
  corazon corps costilla cote cou couche coude crane craneo cuello cuerpo cuisse cuore darm dato debout decubito dedo
  delgado derecha derecho derrame deutlich dicht doigt dolor douleur dringend droit droite druck edad enceinte eng
  engrosamiento epanchement epaule erfolgt erguss erhoht espacio espalda estable estomac estomago fegato femenino femme
  fett fieber fiebre fievre figado fino flach flussigkeit foie fondo fosa foyer fractura fraglich frei frisch fumador
  fumadora fumeur fuss fuß galle ganglio gauche gefass gefaß gelenk genou gering glatt graisse grande grasa gros grosse
  grosser grosses groß große großer grueso hallazgo hals hanche harn haut herd hernie herz higado hili hirn hombre
  hombro homme hueso hufte husten informiert ingresa intubado intubiert izquierda izquierdo jambe joven junge klagt
  klein knie knochen knoten kommt kontrolle kopf krebs kurz kyste lage lang lappen leber leger leicht leve libre liegend
  linke linker linkes links liquide liquido lobulo luft lunge lungen lymphknoten magen mama mann mannlich mano marklager
  masa masculino masse massig maßig medio milchglas milz milza mittel moelle montre mujer muneca myom nachweis nativ neu
  nichtraucher niere nieren nodulo nuchtern oben oberlappen odem ojo ovario pared paroi peau pecho pelvico pequeno petit
  petite pie pied piel pierna plaie plevre poignet polmone portador portadora porteur poumon presenta presente prono
  pulmao pulmo pulmon quiste rachis raucher raum rechte rechter rechtes rechts refiere rein rene retrouve rinon rinones
  rippe rippen riss rodilla rucken ruckenlage rundherd saco sain sang sangre schadel scharf schatten schmerz schulter
  schwer sedado sein seno sentado signe signo silla sitzend sombra sommet spitze stauung stehend stein sturz supino
  taille talla tamano tejido tete tobillo torax tos toux tumeur turca unauffallig unten unterlappen utero valle varon
  vaso veine vejiga ventre verdacht versamento vesicula vesicule vessie voie wach wand weiblich weich weit wirbel
  zeichen zeigt zustand zwerchfell zyste

# A text with two of these is English.
english: and are chest is lungs of the there with

# Any word of six letters or more that holds one of these is medical.
roots: >
  abdom acetab adeno adenop amnio anastom aneury angio aort append arteri arthr atelect athero axill brady bronch calcif
  carcin cardiac cardio cephal cerebel cerebr cervic chole chondr cirrho clavic colono consolid corona cortic costo
  cranio cutan cyst densit derrame diaphr diverti duoden dysp echog echoi ectas ectom edema effus embol emphys encephal
  endom enterit entero epiph erguss esophag fibro fibul fistul fractur fraktur gastr genic glossal gluteo granul gravid
  haemat haemo hemat hemo hepat herni hydro hyper hypo iliac infarc infarkt infect infiltr inflam intersti intest intra
  ischaem ischem jejun kardi karzin kyph laryng lasion leuko ligament lith lobect lobul lumbo lymph malign mammo
  mediastin megal mening mesent metast myelo myoc myom necro neopl nephr neumo neuro nodul occip occlu oedem opaci ophth
  orbit osteo pancrea parench pariet patell pathol pelvi pericard periton pharyn phleb plasi pleur pneum prostat psych
  pulmon pyelo radicul radio rectal renal resect respir retro sacro sarcom scapul scler scolio sigmoid sinus spicul
  splen spondyl steno sterno synov tachy tendin thora thromb thyro trache traum tubercul tumor ureter urethr vascul
  ventric vertebr zystis

# Any word of seven letters or more with one of these endings is medical.
endings: >
  aemia algia ally ated ating avist azole blast cele centesis cillin cion cyte desis ectic emia grafia gram graph
  graphie graphy heit iasis ical ierung iform imab ised ities itis ity ively ized izing keit lich mycin ness oidal
  ologic ological ologist ology olol olytic opril osis ostomy otic otomy ously ovist oxacin paque paresis parin pathy
  penia pexy phage phagia plasty plegia pnea pnoea ptysis rrhage rrhea scopy sion static statin tinib tion tisch trophy
  ular umab uria ysis

# A medical word stays one with any of these before it.
prefixes: >
  a ante antero anti bi bio circum contra cranio de dextro dis dorso endo epi extra hemi im in infero infra inter ipsi ir iso
  juxta latero levo macro mal medio meta micro mid mis mono multi non over pan para peri poly post postero pre pseudo re
  semi sub super supero supra trans tri un under uni ventro

# A word with one of these endings is more often a word than a name.
likely-endings: >
  able ada ado ae al ance ant ar ary ed ence ent ia ible ic ica ico ing ique ism ium ive ly ment oid oma omas ose ous um
  ung ure us

# Eponyms, germs, drugs and brands. Each stays unless a title, a label or a cue shows that a person is meant.
eponyms: >
  abbott achilles actinomyces adamkiewicz addison agatston aicardi alagille alajouanine albers albright alcock aldrich
  alpers alport alvarado alzheimer amplatz amplatzer amyand anderson angelman angiojet apert apgar aquiles arantius
  arbor arlet arnold arrow asherman askin aspects aspergillus atoll auerbach austin baastrup babinski bado baker balo
  balthazar bamberger banff bankart banti barcelona bard bardet barlow barr barre barrett bartholin barton bartter
  batson batten bazin bechterew beck becker beckwith behcet bell bence bennett bentall berger bertin bertini biedl
  bigelow bignami billroth binswanger biotronik birt bismuth bivona blackfan blake blakemore blalock bloom blount
  blumensaat boas bochdalek boerhaave bohler bonnet bonnevie borden bosniak boston botallo bouchard bourneville bouveret
  bowen bowman brasfield brenner breschet breslow bricker brill broca broders brodie broviac brudzinski brugada brunner
  bruton buck budd buerger buford burgess burkitt buschke caffey caldwell calot calve cameron campbell camper camurati
  canavan candida canon cantlie caplan carcassonne carestream carman carney caroli carpentier castleman cath celect
  chagas chamberlain chance charcot charnley chediak chester chiari chiladiti chilaiditi child chopart churg chvostek
  clagett clark cloquet coats cobb coccidioides cockayne codman cogan cognard colles conn cook cooper cordis corevalve
  cormack cottle couinaud coumadin courvoisier cowden cowper crawford creutzfeldt crohn cronkhite crouzon cruveilhier
  cryptococcus cullen curling curtis cushing dacron dandy danis danlos darier dartos davidoff dawson deauville debakey
  definity degos dejerine denali denis denonvilliers dercum devic dieker dietz dieulafoy digeorge dixon dobbhoff dobhoff
  doege dorello dorfman dotarem douglas down dressler dual dube duchenne duclos duhamel duke dukes dunbar dupuytren
  duret dyke eagle eaton ebstein echinococcus edwards ehlers eisenmenger eliquis ellison eloesser engelmann eovist
  epstein erb erdheim erlenmeyer escherichia essex essure eustachian eustachio evans ewing fabry fahr fairbank fallopian
  fallot falopio fanconi farber fazekas feil felson felty ferguson ficat fisher fitz fleischer fleischner flint fogarty
  foix foley fontaine fontan forestier forrest fort fothergill fournier fowler freiberg friedreich frykman fuhrman fuji
  galeazzi galen ganz garden gardner garland garre garrington gartner gastrografin gaucher gehan gehrig gelfoam geneva
  gerota gerstmann ghent ghon gilbert glasgow gleason glenn glisson golden goldenhar goodpasture gore gorham gorlin
  goutallier gradenigo graf grashey graves grawitz greenfield grisel groshong grynfeltt guerin guidant guillain gunn
  gunther gustilo guyon haemophilus haglund hajdu haller hallervorden hamman hampton hanot hansen harrington harris
  hartmann hartnup hashimoto hauser hawkins heartmate heberden hegar heimlich heiner heller henle henoch herbert
  hermansky heschl hesselbach heubner heyde hickman higashi hilgenreiner hill hinchey hippel hirayama hirschsprung
  histoplasma hodgkin hoehn hoffa hogg hologic holstein holt homans horner hounsfield houston hughes hughston humphrey
  hunt hunter huntington hurler hurthle hutch hutchinson hutchison ikeda ilizarov impella infusaport insall inspire
  isovue ivor jaccoud jackson jakob james jamieson jansen jarcho jefferson jeghers jeune johansson jones joubert jude
  judet kager kallmann kaposi kartagener kasai kawasaki kayser kearns kehr kellgren kerckring kerley kernig kernohan
  keros keytruda kienbock kikuchi killian kimmelstiel kimura kirschner klatskin klebsiella klinefelter klippel klumpke
  kocher koenig kohler kohn kommerell korsakoff krabbe krukenberg kuhn kummell kussmaul kuster labbe lachman ladd lady
  laennec lambert landau langer langerhans larsen lasegue lasix latarjet lauge lauren lavallee lawrence lefort legg
  legionella leigh lemierre lenk lenke leri leriche letterer levin lewis lewy leydig lhermitte lichtenstein liddle
  lieberkuhn lindau linq lipiodol lisfranc lissauer littre loeffler loeys lofgren lopresti louis luc ludwig luftsichel
  lugano lumason luque luschka lutembacher luys lyme lynch mach macklin macleod madelung maffucci magendie mahurkar
  maisonneuve malecot malgaigne mallory malpighi mantoux marchiafava marfan marie marjolin mason masson mauriac may
  mayer mazabraud mcardle mcburney mcconnell mccune mcmurray meckel mediport medtronic meigs meissner menetrier meniere
  menkes merkel merzbacher meyenburg meyerding meynert micra mikulicz milan miller milroy mirena mirizzi mitraclip modic
  moebius monckeberg mondini mondor monod monro monteggia montgomery moore morand morel morgagni morison morquio
  morrison morton mounier mucor mueller mullerian multihance murphy mustard mycobacterium mycoplasma myerson naclerio
  neer nelson nevro niemann nissen nocardia noonan norwood nottingham nuck nuss ocrevus oddi ogilvie okuda ollier
  olmsted ommaya onodi onyx optiray ormond ortner osborne osgood osler outerbridge paget pancoast panner paragard
  parinaud paris parkinson parry parsonage patau patte pauwels pelizaeus pellegrini pendred penrose percheron perlman
  permacath permcath perthes petersen petit peutz peyer peyronie pfirrmann phalen philips pick pickwickian pipkin pleurx
  plummer poland portacath portex pott potter pouteau powerport prader prague pratt preiser prohance proteus pseudomonas
  pudlak puestow pugh quantiferon quervain quinton ramsay ranke ranson rapunzel rasmussen rastelli rathke ravitch
  raynaud recklinghausen refsum reil reiter rendu retzius rex reye rich richter riedel rigler riley riolan risser robin
  rockwood rokitansky rolando romberg rosai rosenberg rosenmuller rosenthal ross rotter rouviere roux rovsing rutherford
  ryle ryles sachs salem salter salvati sanders sandifer sanfilippo santorini sapien sayre scarpa schatzker schatzki
  scheie scheuermann schilder schistosoma schlatter schmorl schonlein schroetter schuller schwann segond seldinger
  sengstaken senning senza sertoli sever sezary sharpey sheehan shenton shiley shone shwachman siemens silvio simmonds
  simpson sinding sipple siwe sjogren skene smith sonovue sotos spatz spence spetzler spiegel spigel spigelian sprengel
  spurling stafne stanford staphylococcus stargardt steell steinberg steinert steinmann stener stensen stickler stieda
  still stovin strauss streptococcus stryker sturge sudeck susac suzuki swan swyer sydenham sylvian sylvius synthes
  takayasu takeuchi takotsubo tanner tarlov taussig tay teflon tenckhoff terson tesio thal thebesian thiemann thompson
  thurner tietze tillaux tinel todd tolosa tonnis tornwaldt toshiba tourette towne toxoplasma treacher treitz trenaunay
  trendelenburg trevor trolard trousseau turner tysabri ullrich unna usher valsalva vascath vater verneuil vinson
  virchow volkmann waldenstrom waldeyer walker wallenberg wallerian wallstent wartenberg warthin watchman waters wayne
  weber wegener weiss wells werner wernicke westermark wharton whipple whitmore wiberg wiedemann wilkins willi williams
  willis wilms wilson windermere winslow wirsung wiskott wolff wolffian wolman wrisberg wunderlich xarelto yamaguchi
  zahn zellweger zenker zephyr zimmer zinner zollinger zuckerkandl zuska

# Eponyms that read like a person's whole name.
full-eponyms: >
  austin flint, austin moore, charles bonnet, cornelia de lange, graham steell, ivor lewis, jackson pratt, lou gehrig,
  marcus gunn, mary joseph, pierre robin, pierre marie, ramsay hunt, terry thomas, john thomas, rita hayworth, bence jones,
  andy gump, david letterman, mickey mouse, christian weber, hugh curtis, john cunningham, paul bunnell, martin gruber

# A name before one of these is an eponym, even after a cue such as "discussed with".
terms: >
  angle anomaly approach category class classification criteria criterion disease formula grade grading guideline index
  ligament maneuver manoeuvre method model operation phenomenon position procedure projection protocol ratio
  recommendation scale score sequence sign society stage staging syndrom syndrome system technique test triad triangle
  type variant view zeichen

# A name before one of these is an eponym or a brand, unless a cue or the patient's record shows a person.
heads: >
  anastomosis aneurysm aqueduct arch area arteritis artery arthropathy ataxia balloon band bar block bodies body brace
  bundle bursa canal cannula capsule cath catheter cell change chorea circle cleft clip coil complex contracture cyst
  defect deformity degeneration dementia detector device dilator dislocation disorder diverticula diverticulum drain
  duct dystrophy effect encephalopathy esophagus fascia fat fiber filter finger fissure fistula fixator flap focus fold
  foramen fossa fracture fraktur frame fundoplication gangrene gland graft granulomatosis guidewire hemorrhage hernia
  hump implant infarct infection injury katheter lead lesion line linie lobe loop lymphoma malformation mass membrane
  mesh nail needle neuroma node nodule occluder oesophagus osteotomy pacemaker pacer palsy pattern pin plate plexus plug
  pneumonia point port pouch process prosthesis pump recess repair reservoir ring rod sarcoma scanner screw sheath shunt
  sinus sonde space splint stent stone stripe tear tendon thyroiditis tract tube tubercle tumor tumour ulcer unit valve
  vein virus wire zone zyste

# A name after one of these, with or without "of" or "de", is an eponym.
eponym-leads: >
  acueducto agujero ampolla ampoule ampulla angle angulo aqueduc aqueduct arc arcade artery canal cateter cave circle
  cisura clasificacion class classification column conducto conductos criteria criterios crypt cuadrilatero diverticule
  diverticulo duct enfermedad esfinter espace espacio espacios fascia foramen fractura gland grade hernie islet kyste
  ligament ligamento lignes linea lineas linfoma loop maladie maniobra manoeuvre morbus nodulo nodulos organ poligono
  polygone pore pouch quiste receso sac saco scissure score seno sign signe signes signo signos sindrome sinus sonda
  sonde space sphincter stage syndrome tail tendon tetralogia tetralogy triangle triangulo trompa trompe tumor type
  valve valvula valvule vein zone

# What follows one of these is a diagnosis.
diagnosis-leads: >
  consistent with, compatible with, keeping with, suggestive of, suspicious for, concerning for, concern for, typical of,
  changes of, history of, evidence of, features of, signs of, diagnosis of, diagnosed with, known, suspected, probable,
  possible, likely, exclude, rule out, status post, post, due to, secondary to, related to, represent, represents,
  representing, suggest, suggests, suggesting, favor, favors, favour, versus, vs, prior, underwent, setting of, sequela of,
  sequelae of, patient with, hx of, positive for, negative for, evaluate for, verdacht auf

# What stands before one of these is a diagnosis.
diagnosis-tails: >
  are noted, are seen, cannot be excluded, in situ, is considered, is demonstrated, is excluded, is favored,
  is favoured, is identified, is in place, is less likely, is likely, is not excluded, is noted, is observed,
  is possible, is seen, is stable, is suggested, is suspected, is unchanged, is unlikely, likely, persists, suspected,
  was diagnosed, was excluded
