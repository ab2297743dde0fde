# What any part of the body may have. The format is described in entries.py.

sides:
  left: [left sided, lt]
  right: [right sided, rt]
  bilateral: [bilaterally, both, bilat, b/l, both sides, either side, each side, bilateraly]

findings:
  nodule: [nodularity, micronodule, nodular lesion, nodule formation, nodular formation, nodular focus, nodular foci]
  mass: [mass lesion, masslike lesion, space occupying lesion, tumor, tumour, neoplasm, neoplasia]
  mass effect: []
  lesion: [focal abnormality]
  cyst: [cystic lesion, cystic structure, cystic focus, cystic change]
  calcification: {terms: [calcification, calcific focus, calcific foci, calcium], at: {any: [calcified]}}
  thickening: {terms: [thickening, thickness increase, increase in thickness, increased thickness], at: {any: [thickened]}}
  dilation: {terms: [dilation, dilatation, ectasia], at: {any: [dilated]}}
  enlargement: {terms: [enlargement], at: {any: [enlarged]}}
  effusion: {terms: [effusion, eff], place: pleura}
  fluid: [fluid collection, fluid accumulation, collection]
  lymph node: [node, nodal]
  lymphadenopathy:
    terms: [adenopathy, lymphadenomegaly]
    at: {any: [enlarged lymph node, lymph node enlargement, prominent lymph node]}
  widening: {terms: [widening], at: {any: [widened]}}
  prominence: [fullness]
  elevation: []
  shift: [shifted, deviation, deviated]
  gas: [air, air collection]
  plaque: []
  hernia: [herniation]
  obstruction: [obstructed, occlusion, occluded]
  stenosis: [narrowing, narrowed, stricture]
  aneurysm: [aneurysmal, aneurysmal dilation, aneurysmal dilatation]
  dissection: []
  thrombus: [thrombosis, thrombi, clot]
  embolism: [embolus, emboli]
  filling defect: []
  hematoma: []
  abscess: []
  inflammation: [inflammatory, inflammatory change, inflammatory process]
  malignancy: [cancer, carcinoma, adenocarcinoma, malignant, lymphoma]
  metastasis: [metastases, metastatic, metastatic disease]
  postoperative change:
    - postsurgical change
    - post surgical change
    - post operative change
    - surgical change
    - postop change

attributes:
  calcified: [calcific, calcifying]
  thickened: [thick]
  dilated: [ectatic, distended]
  enlarged: [pathological size, pathological dimension, pathologic size, pathologically enlarged]
  widened: [wide]
  prominent: []
  elevated: [raised]
  low: []
  acute: [active]
  chronic: []
  old: [healed, remote]
  noncalcified: [non calcified, uncalcified]
  multiple: [several, numerous, multifocal, innumerable, few, scattered, many]
  solid: []
  cystic: []
  irregular: []
  well-defined: [well circumscribed, circumscribed, well marginated, well demarcated, sharply marginated]
  ill-defined: [poorly defined, indistinct, vague, poorly marginated]
  round: [rounded, oval, ovoid]
  focal: [localized]
  diffuse: [diffusely, widespread, generalized]
  suspicious: [worrisome, concerning]

parts:
  wall: [mural]
  upper: []
  middle: [mid]
  lower: []
