# The thyroid, the salivary glands and the neck, in English and Chinese.

findings:
  goiter:
    terms: [goiter, goitre, thyromegaly, 甲状腺肿, 结节性甲状腺肿, 结甲, 甲状腺肿大]
    at: {thyroid: [enlarged, enlargement]}
    place: thyroid
  thyroiditis:
    terms: [thyroiditis, hashimoto, hashimoto's, 桥本(氏|)(病|甲状腺炎|), 亚甲炎]
    at: {thyroid: [inflammation]}
    place: thyroid
  hyperthyroidism: [graves disease, graves' disease, 甲亢, 甲状腺功能亢进]
  thyroglossal cyst: [thyroglossal duct cyst, 甲状舌(管|骨)囊肿]
  cyst: [colloid cyst, 胶质(囊肿|潴留), 滤泡囊肿]
  postoperative change: [thyroidectomy, hemithyroidectomy]
  sialadenitis: {terms: [sialadenitis, parotitis], at: {parotid gland: [inflammation], submandibular gland: [inflammation]}}

places:
  thyroid: {terms: [thyroid gland, 甲状腺, 甲状腺(床|区), 甲状腺肿大], normal: [nodule, goiter]}
  thyroid, isthmus: [isthmus, thyroid isthmus, 峡部, 峡叶]
  parathyroid gland: [parathyroid, 甲状旁腺]
  parotid gland: [parotid, 腮腺]
  submandibular gland: [颌下腺, 下颌下腺]
  neck: {terms: [颈部, 颈侧, 颈前, 侧颈, 颈, 颌下, 颏下, 中央区, 气管旁, 颈部大血管(旁|周围)], normal: [lymphadenopathy]}
  neck, supraclavicular fossa: [锁骨上, 锁骨上(窝|区)]
  infraclavicular fossa: [infraclavicular, 锁骨下, 锁骨下(窝|区)]

attributes:
  nodular: [结节性甲状腺肿, 结甲]
