# The liver, the biliary tract, the pancreas, the spleen and the rest of the abdomen, in English and Chinese.

findings:
  cyst:
    at:
      liver: &cystic [anechoic lesion, anechoic nodule, anechoic mass, cystic lesion, cystic nodule, cystic mass]
      spleen: *cystic
      pancreas: *cystic
  fatty liver:
    terms: [fatty liver, (hepatic|) steatosis, fatty (infiltration|change)( of the liver|), 脂肪肝, 脂肪浸润, 脂肪沉积, 肝肾(回声|)(对比|反差|对比反差)(回声|)(稍|略|)(增强|增大|大|明显)]
    at: {liver: [fine]}
    place: liver
    sided: false
  beam attenuation: {at: {liver: [posterior attenuation]}, sided: false}
  focal fatty sparing: {terms: [fatty sparing, 低脂区, 脂肪缺失], place: liver}
  focal nodular hyperplasia: {terms: [fnh, 局灶性结节(样|性|)增生], place: liver}
  cirrhosis: {terms: [cirrhotic, 肝硬化, 肝硬变], place: liver, sided: false}
  hepatomegaly: {terms: [hepatomegaly, hepatosplenomegaly, 肝大], at: {liver: [enlarged, enlargement]}, place: liver, sided: false}
  splenomegaly: {terms: [splenomegaly, hepatosplenomegaly, 脾大, 巨脾], at: {spleen: [enlarged, enlargement, thickened]}, place: spleen, sided: false}
  accessory spleen: {terms: [splenule, 副脾], at: {"spleen, hilum": [isoechoic nodule], "spleen, lower pole": [isoechoic nodule]}, place: spleen}
  portal hypertension: [门(静|)脉高压]
  portal vein dilation: {at: {"liver, portal vein": [dilated, dilation]}}
  thrombus: {at: {"liver, portal vein": [hypoechoic lesion, isoechoic lesion, solid lesion]}}
  gallstone:
    terms: [gallstone, gall stone, cholelithiasis, 胆结石, 胆石症]
    at:
      gallbladder: [stone, echogenic focus, echogenic lesion, acoustic shadowing lesion, acoustic shadowing nodule, mobile lesion]
      gallbladder, wall: [acoustic shadowing lesion, mobile lesion]
    place: gallbladder
    sided: false
  gallbladder polyp:
    at:
      gallbladder: [polyp, nodule, hyperechoic lesion, isoechoic lesion, immobile lesion, nonshadowing lesion]
      gallbladder, wall: [echogenic lesion]
    sided: false
  echogenic focus: {at: {"gallbladder, wall": [comet-tail lesion]}}
  sludge: {terms: [biliary sludge, 胆泥, 胆汁淤积, 沉积物], at: {gallbladder: [internal echoes]}, place: gallbladder}
  rough gallbladder wall: {at: {gallbladder: [rough]}, sided: false}
  gallbladder wall thickening: {at: {gallbladder: [thickened, thickening]}, sided: false}
  gallbladder distension: {terms: [hydrops], at: {gallbladder: [enlarged, dilated, enlargement]}, sided: false}
  contracted gallbladder: {at: {gallbladder: [atrophic, contracted]}, sided: false}
  cholecystitis: {terms: [cholecystitis], at: {gallbladder: [inflammation]}, place: gallbladder, sided: false}
  adenomyomatosis: {terms: [胆囊腺肌(症|病|增生症)], place: gallbladder}
  cholecystectomy: {terms: [cholecystectomy], at: {gallbladder: [postoperative change]}, place: gallbladder, sided: false}
  bile duct dilation:
    terms: [biliary (dilation|dilatation)]
    at: {bile duct: &wide [dilated, dilation], "liver, bile duct": *wide}
  bile duct stone:
    terms: [choledocholithiasis, hepatolithiasis]
    at: {bile duct: &stones [stone, echogenic lesion, echogenic focus], "liver, bile duct": *stones}
  fluid: {at: {"pancreas, peripancreatic": [anechoic lesion], "gallbladder, pericholecystic": [anechoic lesion]}}
  pneumobilia: [胆(道|管)积气]
  pancreatic duct dilation: {at: {"pancreas, duct": *wide}}
  pancreatitis: {terms: [pancreatitis], at: {pancreas: [inflammation]}, place: pancreas}
  appendicitis: {terms: [appendicitis], at: {appendix: [inflammation]}, place: appendix}
  intussusception: [肠套叠]
  bowel obstruction: [ileus, 肠梗阻]
  ascites:
    terms: [ascites, 腹水]
    at: {abdomen: [fluid, effusion, anechoic lesion]}
    place: abdomen
    sided: false

places:
  liver: {terms: [hepatic, 肝, 肝大小, 肝脏, 肝区, 胆囊(床|窝|)旁, 肝肾(回声|)(对比|反差|对比反差)(回声|)(稍|略|)(增强|增大|大|明显)], normal: [mass, nodule, cyst, hepatomegaly, fatty liver]}
  liver, bile duct: [intrahepatic (duct|bile duct|biliary duct), 肝内胆(管|道), 肝管]
  liver, portal vein: [portal vein, (肝|)门(静|)脉]
  liver, hepatic vein: [hepatic vein, 肝(左|中|右|)静脉]
  liver, vessels: [肝内(血管|管道|管系|脉管)]
  liver, artery: [hepatic artery, 肝动脉]
  liver, caudate lobe: [caudate lobe, 尾状叶, 尾叶]
  liver, hilum: [porta hepatis, 肝门]
  gallbladder: {terms: [gall bladder, gb, 胆囊, 胆, 胆囊(窝|区|床), 胆囊(颈|底|体部)], normal: [gallstone, gallbladder polyp, gallbladder wall thickening]}
  gallbladder, pericholecystic: [pericholecystic, 胆囊周围]
  bile duct: {terms: [biliary (duct|tree|system), extrahepatic (duct|bile duct), 胆管, 胆道, 肝外胆管, 肝内(、|及|)外胆管, 肝内(、|及)肝外胆管], normal: [bile duct dilation]}
  bile duct, common: [common (bile|hepatic|) duct, cbd, 胆总管, 肝总管]
  pancreas: {terms: [pancreatic, 胰腺, 胰], normal: [mass]}
  pancreas, duct: [pancreatic duct, 胰管, 主胰管]
  pancreas, head: [pancreatic head, head of the pancreas, 胰头, 胰腺头部, 钩突]
  pancreas, body: [pancreatic body, body of the pancreas, 胰体, 胰腺体部]
  pancreas, tail: [pancreatic tail, tail of the pancreas, 胰尾, 胰腺尾部, 胰体尾, 胰腺体尾]
  pancreas, peripancreatic: [peripancreatic, 胰周, 胰腺周围]
  spleen: {terms: [splenic, 脾, 脾大小, 脾脏], normal: [splenomegaly, mass]}
  spleen, hilum: [splenic hilum, 脾门]
  spleen, vein: [splenic vein, 脾静脉]
  adrenal gland: {terms: [adrenal, 肾上腺], normal: [nodule, mass]}
  appendix: {terms: [appendiceal, 阑尾], normal: [appendicitis]}
  stomach: [gastric, 胃]
  bowel: [intestine, colon, 肠管, 肠, 小肠, 结肠, 直肠]
  abdomen: [abdominal, peritoneal, peritoneum, 腹部, 腹腔, 腹盆腔, (上|下|中)腹, 肝周, 脾周, (肝|脾)肾(间隙|隐窝), 肠间隙]
  retroperitoneum: [retroperitoneal, para aortic, 腹膜后, 腹主动脉(旁|周围)]
  inferior vena cava: [ivc, 下腔静脉]

attributes:
  fine: [细密(|稍|略)增强]
  contracted: []
  impacted: [嵌顿]
  layered: [双边, 双边影, 双层]
