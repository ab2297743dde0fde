# What any part of the body may have. The format is described in entries.py.

sides:
  left: [left sided, lt]
  right: [right sided, rt]
  bilateral: [bilaterally, both, bilat, b/l, both sides, either side, each side, bilateraly]

findings:
  nodule:
    terms: [nodularity, micronodule, nodular (lesion|formation|focus|foci), nodule formation, nodular or infiltrative lesion, coin lesion]
    at: {any: [nodular density]}
  mass:
    terms: [mass lesion, (masslike|mass like|space occupying|tumoral) lesion, tumor, tumour, neoplasm, neoplasia, soft tissue mass]
    at: {any: [masslike density]}
  # In the lung it is an opacity. Beside another finding, as in "lymph node shadow", it says nothing.
  density: [shadow, (dense|density) shadow, radiodensity, hyperdensity, (density increase|increase in density)]
  decreased density: {terms: [hypodensity, hypoattenuation], at: {any: [decreased density]}}
  mass effect: []
  lesion: [focal abnormality]
  cyst: [cystic lesion, cystic structure, cystic focus, cystic change]
  calcification: {terms: [calcification, calcific focus, calcific foci, calcium], at: {any: [calcified, calcified density]}}
  thickening: {terms: [thickening, thickness increase, increase in thickness, increased thickness], at: {any: [thickened]}}
  dilation: {terms: [dilation, dilatation, ectasia], at: {any: [dilated]}}
  enlargement: {terms: [enlargement], at: {any: [enlarged]}}
  effusion: {terms: [effusion, eff], place: pleura}
  fluid: [fluid collection, fluid accumulation, collection]
  air-fluid level: [(air|gas) fluid (level|plane)]
  lymph node: [node, nodal, lymph]
  lymphadenopathy:
    terms: [adenopathy, lymphadenomegaly, lap]
    at: {any: [enlarged lymph node, pathological lymph node, lymph node enlargement, prominent lymph node]}
  widening: {terms: [widening], at: {any: [widened]}}
  prominence: [fullness]
  elevation: []
  shift:
    terms: [(shift|shifted|deviation|deviated)( to the left| to the right|), (leftward|rightward) (shift|deviation)]
  gas: [air, (air|gas) (collection|bubble|density|locule)]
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
  hemorrhage: [bleed, bleeding, hemorrhagic]
  necrosis: [necrotic]
  fistula: []
  laceration: []
  abscess: []
  inflammation: [inflammatory, inflammatory change, inflammatory process]
  malignancy: [cancer, carcinoma, adenocarcinoma, malignant, lymphoma]
  metastasis: [metastases, metastatic, metastatic disease]
  postoperative change:
    - postsurgical change
    - post surgical change
    - post operative change
    - surgical change
    - (postop|postsurgical|postoperative) change
    - (postsurgical|postoperative|prior surgery|previous surgery)

attributes:
  calcified: [calcific, calcifying]
  thickened: [thick]
  dilated: [ectatic, distended]
  enlarged:
    - pathologically enlarged
    - (larger|bigger|greater|higher|more) than (normal|usual|expected)
    - (above|beyond|over|exceed|exceeding)( the|)( upper limit of|) (normal|physiologic|physiological)( limit| range|)
  pathological: [pathologic, (pathological|pathologic) (size|dimension)]
  widened: [wide, wider than (normal|usual|expected)]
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
  well-defined:
    - (well circumscribed|circumscribed|well marginated|well demarcated|sharply marginated)
    - (with |)(clear|sharp|distinct|distinguishable|discernible) (margin|border|edge|boundary)
    - (the |)(margin|border|edge|boundary) is (clear|sharp|distinct)
  ill-defined:
    - (poorly defined|indistinct|vague|poorly marginated|blurred)
    - (with |)(blurred|unclear|fuzzy|indistinct) (margin|border|edge|boundary)
    - (the |)(margin|border|edge|boundary) is (blurred|unclear|fuzzy|indistinct)
  mixed density: [(uneven|heterogeneous|inhomogeneous|mixed) (density|attenuation), (the |)density is uneven]
  homogeneous: [(even|uniform|homogeneous) (density|attenuation), (the |)density is (even|uniform)]
  hypodense: [low (density|attenuation), hypoattenuating]
  hypointense: []
  hyperintense: []
  crescentic: [arcuate, arc shaped]
  hyperdense: [high (density|attenuation), hyperattenuating]
  metallic: [metal, radiopaque, radio opaque]
  masslike: [mass like]
  enhancing: [(uneven|uniform|heterogeneous|homogeneous|mild|avid|rim|ring) enhancement]
  peripheral: [peripherally, periphery]
  round: [rounded, oval, ovoid]
  focal: [localized]
  diffuse: [diffusely, widespread, generalized]
  suspicious: [worrisome, concerning]

parts:
  wall: [mural]
  upper: []
  middle: [mid]
  lower: []
