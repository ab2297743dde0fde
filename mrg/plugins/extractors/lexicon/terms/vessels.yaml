# The vessels of the neck and the limbs, and echocardiography, in English and Chinese.

findings:
  plaque:
    terms: [plaque, 斑块, (软|硬|混合)斑]
    at: {carotid artery: &plaques [lesion, echogenic lesion], leg artery: *plaques}
  intima-media thickening:
    terms: [intima media thickening, intimal thickening]
    at: {carotid artery: &thick [thickened, thickening, rough], leg artery: *thick}
  arterial occlusion:
    at: {carotid artery: &blocked [obstruction], vertebral artery: *blocked, leg artery: *blocked}
  thrombus:
    terms: [thrombus, dvt, deep (vein|venous) thrombosis, 血栓, 栓子, 癌栓]
    at: {leg vein: [noncompressible, obstruction, hypoechoic lesion, solid lesion]}
  varicose veins: [varicosity, varices, 曲张]
  regurgitation: [(valve|valvular) insufficiency, aortic (regurgitation|insufficiency), 返流, 反流, 关闭不全]
  venous reflux: {terms: [venous insufficiency], at: {leg vein: [regurgitation], "scrotum, spermatic vein": [regurgitation], scrotum: [regurgitation]}}
  stenosis: [aortic stenosis]
  aneurysm: [(|腹|胸|升)主动脉瘤, (颈|股|腘|肾)动脉瘤]
  valve prolapse: [prolapse, 脱垂]
  pulmonary hypertension: [肺动脉高压, 肺动脉(收缩|)压(|力)(增高|升高)]
  systolic dysfunction: {terms: [systolic dysfunction, (reduced|depressed|impaired) (|left ventricular |lv )(systolic function|ejection fraction),
    (systolic function|ejection fraction) is (|mildly |moderately |severely )(reduced|depressed|impaired)], at: {heart: [weak], heart chamber: [weak]}, place: heart, sided: false}
  diastolic dysfunction: {terms: [舒张功能(减低|减退|降低|下降|不全)], place: heart, sided: false}
  hypokinesis: {terms: [hypokinesis, hypokinesia, wall motion abnormality], at: {heart: [hypokinetic], heart chamber: [hypokinetic]}, place: heart}
  ventricular hypertrophy:
    terms: [ventricular hypertrophy, lvh]
    at: {"heart, septum": &hypertrophied [thickened], "heart chamber, left ventricle": *hypertrophied}
  septal defect: {terms: [(atrial|ventricular) septal defect, (房|室)间隔缺损], place: heart}

places:
  carotid artery:
    terms: [carotid, (common|internal|external) carotid (artery|), carotid bulb, 颈动脉, 颈动脉瘤, 颈(总|内|外)动脉]
    normal: [plaque, stenosis]
  vertebral artery: {terms: [椎动脉], normal: [stenosis]}
  jugular vein: {terms: [颈(内|外|)静脉], normal: [thrombus]}
  renal artery: {terms: [肾动脉, 肾动脉瘤], normal: [stenosis]}
  subclavian artery: [锁骨下动脉]
  leg artery:
    terms: [(femoral|popliteal|tibial) artery, (下肢|股|股总|股浅|股深|腘|胫前|胫后|腓|足背|髂|髂外|髂总)动脉, (股|腘)动脉瘤]
    normal: [plaque, stenosis]
  leg vein:
    terms: [(femoral|popliteal|tibial|saphenous|calf) vein, dvt, deep (vein|venous) thrombosis, (下肢|下肢深|下肢浅|股|股总|股浅|股深|腘|胫前|胫后|腓|肌间|大隐|小隐|髂|髂外)静脉]
    normal: [thrombus]
  heart chamber, left ventricle: [左室, 左心室]
  heart chamber, right ventricle: [右室, 右心室]
  heart chamber, left atrium: [左房, 左心房]
  heart chamber, right atrium: [右房, 右心房]
  heart chamber: [左心, 右心, 房室, 心腔, 室壁]
  heart, septum: [interventricular septum, 室间隔]
  heart valve, mitral: [mitral valve, 二尖瓣]
  heart valve, tricuspid: [tricuspid, tricuspid valve, 三尖瓣]
  heart valve, aortic: [aortic valve, aortic (stenosis|regurgitation|insufficiency), 主动脉瓣]
  heart valve, pulmonary: [(pulmonary|pulmonic) valve, 肺动脉瓣]
