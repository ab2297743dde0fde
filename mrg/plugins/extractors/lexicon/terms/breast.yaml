# The breast and the axilla, in English and Chinese.

findings:
  duct dilation: {terms: [(duct|ductal) (dilation|dilatation|ectasia)], at: {"breast, duct": [dilated, dilation]}}
  disorganized parenchyma: {terms: [disorganized (parenchyma|glandular tissue)], at: {any: [disorganized]}}
  architectural distortion: [结构扭曲]
  glandular tissue: [腺体样(结构|回声|组织), 乳腺腺体样(结构|回声), 少许腺体]
  accessory breast: {terms: [accessory breast (tissue|), 副乳, 副乳腺], at: {axilla: [glandular tissue]}}
  gynecomastia: {terms: [gynecomastia, 男性乳(腺|房)发育], at: {breast: [glandular tissue]}}
  fibroadenoma: [纤维腺瘤, 纤维瘤]
  papilloma: [乳头状瘤]
  fibrocystic change: [fibrocystic disease, adenosis, 乳腺增生, 小叶增生, 腺病, 囊性增生]
  mastitis: {terms: [mastitis], at: {breast: [inflammation]}}
  breast implant: {terms: [breast (implant|prosthesis), 假体, 假体(植入|置入)术后, 隆(乳|胸)术后], place: breast}
  postoperative change: [mastectomy, lumpectomy, 假体(植入|置入)术后, 隆(乳|胸)术后]

places:
  breast: {terms: [mammary, 乳腺, 乳房, 乳, 乳头, 乳晕, 乳头(旁|后方|下方|周围|处), 乳晕(旁|区|下)], normal: [nodule, mass]}
  breast, duct: [(mammary|lactiferous|milk) duct, 乳导管, 乳腺导管, 乳管, 输乳管]
  axilla: {terms: [axillae, axillary, 腋下, 腋窝, 腋区], normal: [lymphadenopathy]}

parts:
  upper outer quadrant: [uoq, 外上象限, 外上]
  upper inner quadrant: [uiq, 内上象限, 内上]
  lower outer quadrant: [loq, 外下象限, 外下]
  lower inner quadrant: [liq, 内下象限, 内下]
  periareolar: [retroareolar, subareolar, 乳头(旁|后方|下方|周围|处), 乳晕(旁|区|下)]
