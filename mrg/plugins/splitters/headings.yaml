# The headings of reports, by the section that they open. Case, accents and spaces do not count.
# English, French, Spanish, Portuguese, Italian, German, Dutch, Russian, Turkish, Japanese, Korean and Chinese.
#
# firm: it means that section wherever it stands.
# loose: it is also a label within findings ("Prior: 6 mm"), or has another sense ("Clinical impression").

indication:
  firm: >-
    indication, indications, clinical indication, clinical indications, history, clinical history, patient history,
    relevant history, relevant clinical history, medical history, past medical history, additional history,
    history of present illness, clinical information, relevant clinical information, additional clinical information,
    clinical info, clinical details, clinical data, clinical question, reason for exam, reason for study,
    reason for examination, reason for the examination, reason for the exam, reason for this examination,
    reason for request, reason for referral, hx, clinical hx, clinical statement, clinical notes, clinical context,
    indication for exam, indication for study, indication for examination, exam indication, symptoms,
    signs and symptoms, chief complaint, admitting diagnosis, referring diagnosis, underlying medical condition,
    pmh, pmhx, hpi, presenting complaint, surgical history, past surgical history, social history, family history,
    indication clinique, renseignements cliniques, renseignement clinique, contexte clinique, motif, motif de l'examen,
    histoire clinique, antécédents,
    indicación, indicaciones, indicación clínica, motivo, motivo de consulta, motivo del estudio, motivo de estudio,
    motivo de la exploración, motivo de solicitud, información clínica, datos clínicos, historia clínica, antecedentes,
    indicação, indicação clínica, informações clínicas, dados clínicos,
    indicazione, indicazioni, quesito clinico, quesito diagnostico, notizie cliniche, anamnesi,
    indikation, rechtfertigende indikation, klinische angaben, anamnese, fragestellung,
    indicatie, klinische gegevens, vraagstelling, анамнез, показания, жалобы, endikasyon, klinik bilgi,
    臨床情報, 検査目的, 依頼目的, 임상정보, 검사목적,
    临床病史, 病史, 简要病史, 病史摘要, 主诉, 检查目的, 检查原因, 临床资料, 临床信息, 主訴, 檢查目的
  loose: >-
    clinical, clinical findings, clinical diagnosis, clinical impression, reason, clinique, contexte, clínica, historia,
    sospecha diagnóstica, diagnóstico clínico, klinik, 临床诊断, 临床表现, 临床印象, 臨床診斷, 臨床診断

comparison:
  firm: >-
    comparison, comparisons, comparison study, comparison studies, comparison exam, comparison exams, comparison film,
    comparison films, reference exam, comparaison, examen de comparaison, comparación, estudio comparativo, comparação,
    confronto, vergleich, voruntersuchung, voruntersuchungen, voraufnahmen, vergelijking, 对比检查, 既往检查
  loose: >-
    prior, priors, prior study, prior studies, prior exam, previous, previous study, previous studies, previous exam,
    examen antérieur, examens antérieurs, estudio previo, estudios previos, 对比, 比较, 对照, 前片, 對比, 比較

technique:
  firm: >-
    technique, techniques, type of examination, radiation dose, technique d'examen, técnica, protocole, protocolo,
    technik, untersuchungstechnik, methodik, techniek, методика, teknik, 撮影方法, 検査方法, 검사방법,
    检查方法, 检查技术, 扫描方法, 扫描技术, 檢查方法
  loose: >-
    exam, examination, procedure, study, protocol, views, contrast, dose, examen, exploración, estudio, exame, esame,
    untersuchung, methode, onderzoek, 技术, 检查项目, 检查名称, 检查部位, 檢查項目, 檢查部位

findings:
  firm: >-
    findings, imaging findings, radiographic findings, radiological findings, radiologic findings, ct findings,
    mri findings, ultrasound findings, sonographic findings, observations,
    résultats, constatations, hallazgos, hallazgos radiológicos, achados, reperti, befund, befunde, bevindingen,
    описание, bulgular, 画像所見, 소견, 판독소견,
    检查所见, 影像所见, 影像学所见, 影像表现, 影像学表现, 影像描述, 检查描述, 超声所见, 超声描述, 放射学表现, x线所见,
    x线表现, ct所见, ct表现, mr所见, mr表现, mri所见, mri表现, 檢查所見, 影像所見, 影像表現, 所見
  loose: >-
    finding, description, report, report text, narrative, result, results, résultat, compte rendu, compte-rendu,
    resultado, resultados, descripción, informe, relatório, análise, referto, verslag, 所见, 描述

impression:
  firm: >-
    impression, impressions, conclusion, conclusions, opinion, final impression, overall impression, ct impression,
    radiological impression, radiologic impression, radiographic impression, diagnostic impression,
    au total, en conclusion, conclusiones, impresión, impresión diagnóstica, impresión radiológica,
    conclusão, impressão, impressão diagnóstica, conclusioni, conclusione, beurteilung, conclusie, заключение, sonuç,
    画像診断, 결론,
    诊断意见, 影像诊断, 影像学诊断, 放射学诊断, 诊断印象, 诊断结论, 诊断提示, 检查结论, 检查提示, 检查诊断, 超声提示,
    超声诊断, x线诊断, ct诊断, mr诊断, mri诊断, 印象, 结论, 診斷意見, 影像印象, 影像学印象, 影像意见, 影像学意见,
    影像结论, 影像提示, 超声印象, 超声结论, 检查意见, 检查印象, 影像診斷, 結論
  loose: >-
    summary, interpretation, assessment, diagnosis, recommendation, recommendations, synthèse, recommandation,
    recommandations, diagnóstico, recomendación, recomendaciones, zusammenfassung, diagnose, empfehlung,
    诊断, 意见, 提示, 建议, 診斷, 診断, 建議

addendum:
  firm: >-
    addendum, addenda, final addendum, report addendum, addended report, amendment, amended report, correction,
    supplementary report, additif, rectificatif, adenda, adendum, adendo, nachtrag, nachbefund, ergänzung, aanvulling,
    дополнение, 追記, 补充报告, 补充意见, 补充诊断, 更正报告, 補充報告

signature:
  firm: >-
    signed, signature, radiologist, reporting radiologist, attending radiologist, dictated, transcribed, read by,
    reviewed by, workstation, workstation id, attestation, radiologue, radiólogo, firmado, firma, unterschrift,
    医师, 医生, 记录员, 记录者, 录入员, 报告人, 审核人, 报告医师, 报告医生, 审核医师, 审核医生, 诊断医师, 诊断医生,
    检查医师, 检查医生, 医师签名, 医生签名, 报告者, 审核者, 签名, 报告日期, 报告时间, 审核日期, 审核时间, 報告醫師,
    審核醫師
  loose: attending, resident

notification:
  loose: notification, communication

header:
  firm: >-
    final report, original report, end of report, end of impression, end of addendum, patient name, patient id, mrn,
    dob, date of birth, accession, accession number, accession no, exam date, date of exam, study date,
    referring physician, ordering physician, ordering provider, date de naissance, fecha de nacimiento, geburtsdatum,
    姓名, 性别, 年龄, 科室, 住院号, 门诊号, 检查号, 检查日期, 申请医师, 申请医生
  loose: patient, name, date, age, sex, gender, nom, paciente, nombre, fecha, datum
