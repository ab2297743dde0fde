# The kidneys, the urinary tract, the prostate and the scrotum, in English and Chinese.

findings:
  cyst:
    at:
      kidney: &cystic [anechoic lesion, anechoic nodule, anechoic mass, cystic lesion, cystic nodule, cystic mass]
      prostate: *cystic
      testis: *cystic
      epididymis: *cystic
      seminal vesicle: *cystic
  stone: {at: {kidney: &bright [echogenic lesion, echogenic focus], ureter: *bright, bladder: *bright}}
  hydronephrosis:
    terms: [hydronephrosis, pelvicaliectasis, pyelectasis, caliectasis, hydroureteronephrosis]
    at: {kidney: [fluid], "kidney, collecting system": [dilated, dilation, separated, effusion, anechoic lesion]}
    place: kidney
  hydroureter: {terms: [hydroureter, hydroureteronephrosis], at: {ureter: [dilated, dilation, fluid]}, place: ureter}
  fluid: {at: {"kidney, perinephric": [fluid, anechoic lesion]}}
  atrophy: {at: {kidney: [small], testis: [small]}}
  angiomyolipoma: [错构瘤, 血管平滑肌脂肪瘤]
  polycystic kidney: {terms: [多囊肾], place: kidney}
  duplex kidney: {terms: [duplex collecting system, 重复肾], place: kidney}
  horseshoe kidney: {terms: [马蹄肾], place: kidney}
  cortical thinning: {terms: [cortical thinning], at: {kidney: [thin cortex, thin]}}
  loss of corticomedullary differentiation: {at: {kidney: [indistinct cortex]}}
  bladder wall thickening: {at: {bladder: [thickened, thickening]}, sided: false}
  trabeculation: {terms: [trabeculation, trabeculated, 小梁], at: {bladder: [rough]}}
  diverticulum: [diverticula, 憩室]
  residual urine: {terms: [post void residual, urinary retention, 残余尿, 残余尿量, 尿潴留], place: bladder}
  prostate enlargement:
    terms: [prostatomegaly, bph, prostatic (hyperplasia|hypertrophy), 前列腺(增生|肥大)]
    at: {prostate: [enlarged, enlargement]}
    place: prostate
    sided: false
  hydrocele: {terms: [hydrocele, 鞘膜(腔|)积液], at: {scrotum: [fluid, effusion, anechoic lesion]}, place: scrotum}
  varicocele: {terms: [varicocele], at: {"scrotum, spermatic vein": [dilated, tortuous, varicose veins]}, place: scrotum}
  microlithiasis: [微石症, 微结石]
  undescended testis: {terms: [cryptorchidism, 隐睾], place: testis}
  epididymitis: {terms: [epididymitis], at: {epididymis: [inflammation]}, place: epididymis}
  orchitis: {at: {testis: [inflammation]}, place: testis}
  cystitis: {at: {bladder: [inflammation]}, place: bladder}
  torsion: [扭转]
  postoperative change: [nephrectomy, prostatectomy, orchiectomy]

places:
  kidney: {terms: [renal, nephrectomy, 肾, 肾脏, 肾区, 移植肾], normal: [hydronephrosis, stone, cyst, mass]}
  kidney, collecting system: [collecting system, renal pelvis, calyx, calyces, 集合系统, 集合系, 肾盂, 肾盏, 肾窦, (上|中|下)盏]
  kidney, perinephric: [perinephric, perirenal, 肾周]
  ureter: {terms: [ureteral, ureteric, 输尿管], normal: [hydroureter]}
  bladder: {terms: [urinary bladder, 膀胱], normal: [stone, mass, bladder wall thickening]}
  prostate: {terms: [prostatic, prostate gland, prostatectomy, 前列腺, 攝護腺], normal: [prostate enlargement]}
  seminal vesicle: [精囊, 精囊腺]
  testis: {terms: [testes, testicle, testicular, 睾丸], normal: [mass]}
  epididymis: [epididymal, 附睾, 附睾(头|体部|尾)]
  scrotum: [scrotal, 阴囊, 鞘膜腔, 鞘膜]
  scrotum, spermatic vein: [pampiniform plexus, 精索静脉, 蔓状静脉丛]

attributes:
  separated: [分离]
  resected: [nephrectomy, prostatectomy, orchiectomy]
  nonobstructing: [non obstructing, nonobstructive]
