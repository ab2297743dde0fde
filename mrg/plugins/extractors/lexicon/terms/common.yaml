# What any part of the body may have. The format is described in entries.py.

sides:
  left: [left sided, lt]
  right: [right sided, rt]
  bilateral: [bilaterally, both, bilat, b/l, both sides, either side, each side, bilateraly]

findings:
  nodule: [nodularity, micronodule, nodular lesion, nodule formation, nodular formation, nodular focus, nodular foci]
  mass: [mass lesion, masslike lesion, space occupying lesion, tumor, tumour, neoplasm, neoplasia]
  lesion: [focal abnormality]
  cyst: [cystic lesion, cystic structure, cystic focus, cystic change]
  calcification: {terms: [calcification, calcific focus, calcific foci, calcium], at: {any: [calcified]}}
  thickening: {terms: [thickening, thickness increase, increase in thickness, increased thickness], at: {any: [thickened]}}
  dilation: {terms: [dilation, dilatation, ectasia], at: {any: [dilated]}}
  enlargement: {terms: [enlargement], at: {any: [enlarged]}}
  effusion: {terms: [effusion, eff], place: pleura}
  fluid: [fluid collection, fluid accumulation, collection]
  lymph node: [node, nodal]
  lymphadenopathy: [adenopathy, lymphadenomegaly]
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
  enlarged: []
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
