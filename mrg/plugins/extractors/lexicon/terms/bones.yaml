# Bones and joints.

findings:
  fracture: [fractured, fx, fxs, broken]
  dislocation: [dislocated, subluxation]
  deformity: []
  compression deformity:
    terms: [compression deformity, wedge deformity, wedging, height loss, loss of height, wedge compression]
    at: {spine: [collapse]}
  scoliosis:
    organ: spine
    terms: [scoliotic, dextroscoliosis, levoscoliosis, kyphoscoliosis, rotoscoliosis, dextrocurvature, levocurvature,
      dextro curvature, levo curvature, curvature, dextroconvex, levoconvex]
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
  joint effusion: {at: {joint: [effusion, fluid], shoulder: [effusion]}}

places:
  bone: {normal: [fracture], terms: [bony, osseous, skeletal, skeleton, bony thorax, musculoskeletal]}
  rib: {normal: [fracture], terms: [costal]}
  spine: {normal: [fracture], terms: [spinal, vertebra, vertebrae, vertebral, vertebral body, endplate, thoracolumbar]}
  spine, cervical: [cervical spine]
  spine, thoracic: [thoracic spine, t spine, thoracic vertebra, thoracic vertebrae, thoracic vertebral, midthoracic, dorsal spine]
  spine, lumbar: [lumbar spine, lumbar]
  clavicle: {normal: [fracture], terms: [clavicular]}
  sternum: [sternal, manubrium]
  scapula: [scapular]
  humerus: [humeral]
  femur: [femoral]
  shoulder: [glenohumeral, acromioclavicular, shoulder joint]
  joint: [knee, elbow, hip, ankle, wrist, suprapatellar]

sides:
  left: [levoscoliosis, levocurvature, levo curvature, levoconvex]
  right: [dextroscoliosis, dextrocurvature, dextro curvature, dextroconvex]

attributes:
  displaced: []
  nondisplaced: [non displaced, undisplaced]
  compression: []
  lytic: [osteolytic, destructive]
  sclerotic: [blastic, osteoblastic]
