# Bones and joints.

findings:
  fracture: [fractured, fx, fxs, broken, fracture (deformity|line)]
  dislocation: [dislocated, subluxation]
  deformity: []
  compression deformity:
    terms: [compression deformity, wedge deformity, wedging, height loss, loss of height, wedge compression]
    at: {spine: [collapse]}
  scoliosis:
    organ: spine
    terms: [scoliotic, dextroscoliosis, levoscoliosis, kyphoscoliosis, rotoscoliosis, dextrocurvature, levocurvature,
      curvature, dextroconvex, levoconvex]
  kyphosis: {organ: spine, sided: false, terms: [kyphotic, kyphoscoliosis, kyphotic curvature]}
  degenerative change:
    - degenerative
    - degenerative disease
    - degenerative disc disease
    - degenerative joint disease
    - djd
    - spondylosis
    - spondylotic
    - osteophyte
    - osteophytic
    - osteophytosis
    - spurring
    - osteoarthritis
    - arthritis
    - arthritic change
    - arthropathy
  diffuse idiopathic skeletal hyperostosis: {organ: spine, sided: false, terms: [dish]}
  osteopenia: {sided: false, terms: [osteopenic, osteoporosis, osteoporotic, demineralization, demineralized]}
  bone destruction: [destruction, erosion, destructive process]
  chest wall deformity: {sided: false, terms: [pectus, pectus excavatum, pectus carinatum, pectus deformity]}
  joint effusion:
    terms: [hemarthrosis, lipohemarthrosis]
    at: {joint: &fluid [effusion, fluid], shoulder: *fluid, elbow: *fluid, wrist: *fluid, hip: *fluid, knee: *fluid, ankle: *fluid}
  bone marrow edema: {terms: [(bone |)marrow edema, bone bruise]}
  tear: [torn, rupture, ruptured]
  disc herniation: {organ: spine, terms: [(disc|disk) (herniation|protrusion|extrusion), herniated (disc|disk)]}

places:
  bone: {normal: [fracture], terms: [bony, osseous, skeletal, skeleton, bony thorax, musculoskeletal]}
  rib: {normal: [fracture], terms: [costal]}
  spine: {normal: [fracture], terms: [spinal, vertebra, vertebrae, vertebral, vertebral body, endplate, thoracolumbar]}
  spine, cervical: [cervical spine]
  spine, thoracic: [thoracic spine, t spine, thoracic vertebra, thoracic vertebrae, thoracic vertebral, midthoracic, dorsal spine]
  spine, lumbar: [lumbar spine, l spine, lumbar]
  clavicle: {normal: [fracture], terms: [clavicular]}
  sternum: [sternal, manubrium]
  scapula: [scapular]
  humerus: [humeral]
  radius: [radial]
  ulna: [ulnar]
  hand: [metacarpal, finger, thumb]
  femur: [femoral]
  patella: [patellar]
  tibia: [tibial]
  fibula: [fibular]
  foot: [metatarsal, toe, calcaneus, talus]
  shoulder: [glenohumeral, acromioclavicular, shoulder joint]
  joint: [articular, intraarticular]
  elbow: [elbow joint]
  wrist: [wrist joint, carpal, scaphoid]
  hip: [hip joint, acetabulum]
  knee: [knee joint, suprapatellar]
  knee, meniscus: [meniscus, menisci, meniscal]
  ankle: [ankle joint, malleolus]
  ligament: [acl, pcl, mcl, lcl]
  tendon: [rotator cuff]
  bursa: [bursal]

sides:
  left: [levoscoliosis, levocurvature, levo, levoconvex, leftward]
  right: [dextroscoliosis, dextrocurvature, dextro, dextroconvex, rightward]

attributes:
  displaced: []
  nondisplaced: [non displaced, undisplaced]
  comminuted: []
  compression: []
  lytic: [osteolytic, destructive]
  sclerotic: [blastic, osteoblastic]
