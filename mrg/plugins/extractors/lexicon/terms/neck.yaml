# The thyroid, the salivary glands and the neck, in English and Chinese.

findings:
  goiter:
    terms: [goiter, goitre, thyromegaly, 甲状腺肿, 结节性甲状腺肿, 结甲, 甲状腺肿大, multinodular (goiter|goitre|thyroid)]
    at: {thyroid: [enlarged, enlargement]}
    place: thyroid
  thyroiditis:
    terms: [thyroiditis, (hashimoto|hashimoto's)( thyroiditis| disease|), 桥本(氏|)(病|甲状腺炎|), 亚甲炎]
    at: {thyroid: [inflammation]}
    place: thyroid
  hyperthyroidism: [graves disease, graves' disease, 甲亢, 甲状腺功能亢进]
  thyroglossal cyst: [thyroglossal duct cyst, 甲状舌(管|骨)囊肿]
  branchial cyst: [branchial cleft cyst, (鳃|腮)裂囊肿]
  cyst: [colloid cyst, 胶质(囊肿|潴留), 滤泡囊肿]
  mass: [甲状腺肿(物|块|瘤)]
  pleomorphic adenoma: [多形性腺瘤, 混合瘤]
  warthin tumor: [warthin's tumor, 腺淋巴瘤]
  malignancy: [(微小|)乳头状癌, 髓样癌, 滤泡癌]
  stone: {terms: [sialolith, sialolithiasis, 涎石], at: {parotid gland: &bright [echogenic lesion, echogenic focus], submandibular gland: *bright}}
  duct dilation: {at: {"parotid gland, duct": &wide [dilated, dilation], "submandibular gland, duct": *wide}}
  postoperative change: [thyroidectomy, hemithyroidectomy, neck dissection, 清扫(术|)]
  sialadenitis: {terms: [sialadenitis, parotitis], at: {parotid gland: [inflammation], submandibular gland: [inflammation]}}
  lymph node: [cervical (lymph node|node)]
  lymphadenopathy: [cervical (lymphadenopathy|adenopathy)]

places:
  thyroid: {terms: [thyroid gland, thyroidectomy, hemithyroidectomy, 甲状腺, 甲状腺(床|区), 甲状腺肿(大|物|块|瘤)], normal: [nodule, goiter]}
  thyroid, isthmus: [isthmus, thyroid isthmus, 峡部, 峡叶]
  parathyroid gland: [parathyroid, 甲状旁腺]
  parotid gland: {terms: [parotid, 腮腺], normal: [nodule, mass]}
  submandibular gland: {terms: [颌下腺, 下颌下腺], normal: [nodule, mass]}
  sublingual gland: [舌下腺]
  neck:
    normal: [lymphadenopathy]
    terms: [cervical (lymph node|node|lymphadenopathy|adenopathy), cervical chain, submental, central compartment, neck dissection,
      颈部, 颈侧, 甲状腺(下极|)(周围|下方), 侧颈, 颈, 颈根部, 颌下, 颏下, 中央区, 胸骨上窝, 气管(旁|前|食管沟), (颈部大血管|颈动脉|颈总动脉|颈内静脉|颈血管|胸锁乳突肌)(旁|周围|外侧|深面),
      (|i、|ii、|iii、|ii、iii、)(i|ii|iii|iv|v)(、|-|及|~)(ii|iii|iv|v|vi)区]
  neck, anterior: [anterior neck, 颈前, 颈前区]
  neck, level I: [level i, i区, i(a|b)区]
  neck, level II: [level ii, ii区, ii(a|b)区]
  neck, level III: [level iii, iii区, iii(a|b)区]
  neck, level IV: [level iv, iv区, iv(a|b)区]
  neck, level V: [level v, v区, v(a|b)区]
  neck, level VI: [level vi, vi区, vi(a|b)区]
  neck, level VII: [level vii, vii区, vii(a|b)区]
  neck, supraclavicular fossa: [锁骨上, 锁骨上(窝|区)]
  infraclavicular fossa: [infraclavicular, 锁骨下, 锁骨下(窝|区)]

attributes:
  nodular: [multinodular, multinodular (goiter|goitre|thyroid), 结节性甲状腺肿, 结甲]
  resected: [thyroidectomy, hemithyroidectomy]
