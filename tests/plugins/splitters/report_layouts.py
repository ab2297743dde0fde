"""Awkward layouts of reports, with `@` where a finding's sentence stands. All are invented, and model-written."""

SIGNED = "Electronically signed by Ann Lee, MD"
HEAD = "EXAM: CT chest\nHISTORY: Cough.\nCOMPARISON: None."
WHOLE = "FINDINGS: The heart is normal.\nIMPRESSION: No acute disease."

IN_FINDINGS = [
    # Organs' headings, and labels that look like a section's.
    "EXAM: CT chest\nHISTORY: Cough.\n\nLUNGS: @\nHEART: Normal.\nOTHER FINDINGS: None.\n\nIMPRESSION: As above.",
    "EXAM: CT chest\nHISTORY: Cough\nLUNGS: @\nHEART: Normal.\nIMPRESSION: As above.",
    "HISTORY: Cough. LUNGS: @ HEART: Normal. IMPRESSION: As above.",
    "HISTORY: COPD CHEST WALL: @ HEART: Normal. IMPRESSION: As above.",
    "HISTORY:\nLungs: @\nHeart: Normal.\nIMPRESSION: As above.",
    "HISTORY: Cough.\nLUNG FINDINGS: @\nBONE FINDINGS: None.\nIMPRESSION: As above.",
    "HISTORY: Cough.\nLiver: @\nFINDINGS: The heart is normal.\nIMPRESSION: As above.",
    "TECHNIQUE: CT.\nPleura - @\nIMPRESSION: As above.",
    "FINDINGS:\nLungs: Clear.\nPleura: @\nAdditional findings: None.\nIMPRESSION: As above.",
    "@ Incidental Findings: None.",
    "@\nOther findings: None.\nIMPRESSION: As above.",
    *(
        f"FINDINGS: Right nodule 14 mm.{gap}{label} @\nIMPRESSION: Growth."
        for gap in (" ", "\n")
        for label in (
            *("Prior: 6 mm.", "Previous: 6 mm.", "Previous:", "Comparison:", "COMPARISON: None.", "Study: limited."),
            *("Views:", "Patient: rotated.", "Procedure:", "Contrast:", "Date:", "Reason:", "Clinical impression:"),
            *("Recommendation: CT.", "Summary:", "Diagnosis:", "Result:", "Verified by CT.", "Attending:"),
            *("Reported by the patient as old.", "TECHNIQUE: Portable.", "HISTORY: Cough.", "Communication:"),
        )
    ),
    # No heading above the findings.
    *(
        f"{above}{gap}@{end}"
        for above in (
            *("HISTORY: Cough.", "HISTORY: Cough", "INDICATION: Evaluate for pneumonia", "HISTORY: Hepatitis C."),
            *("COMPARISON: None.", "COMPARISON: 01/02/2020", "TECHNIQUE: PA and lateral.", "EXAM: CT CHEST", HEAD),
            *("HISTORY: Cough. Rule out pneumonia", "Clinical history\nCough.", "MRN: 123", "Patient: Ann Lee"),
            "HISTORY: 67-year-old man with cough and fever for three days, and with\nweight loss.",
        )
        for gap in (" ", "\n", "\n\n", ", ")
        for end in ("\nIMPRESSION: As above.", " The heart is normal. IMPRESSION: As above.", "")
    ),
    "HISTORY:\n\n@\nIMPRESSION: As above.",
    "COMPARISON:\n@\nIMPRESSION: As above.",
    "HISTORY: Cough.\n@\nCOMPARISON: None.\nIMPRESSION: As above.",
    f"{HEAD}\n@\n{WHOLE}",
    f"HISTORY: Cough.\n\n@\n\n{WHOLE}",
    f"TECHNIQUE: PA and lateral. @\n{WHOLE}",
    f"@\n{HEAD}\n{WHOLE}",
    f"St Elsewhere Hospital\nCHEST PA AND LATERAL\n@\n{WHOLE}",
    f"Dictated by Ann Lee\n@\n{WHOLE}",
    "HISTORY: Cough.\nFINDINGS:\nCOMPARISON: None.\n@\nIMPRESSION: As above.",
    "IMPRESSION: See below.\nNARRATIVE:\nHISTORY: Cough.\n@",
    "CLINICAL FINDINGS: @\nIMPRESSION: As above.",
    # Repeated headings, lists and lost line breaks.
    "EXAM: Right knee\nFINDINGS: @\nIMPRESSION: As above.\nEXAM: Left knee\nFINDINGS: Normal.\nIMPRESSION: Normal.",
    "FINDINGS: Normal.\nIMPRESSION: Normal.\nHISTORY: Fall.\nFINDINGS: @\nIMPRESSION: As above.",
    "FINDINGS: @\nFINDINGS: The heart is normal.\nIMPRESSION: As above.",
    "1. HISTORY: Cough.\n2. @\n3. IMPRESSION: As above.",
    "HISTORY: Cough.\n1. @\n2. The heart is normal.\nIMPRESSION: As above.",
    "HISTORY: Cough\n- @\n- Normal heart\nIMPRESSION: As above.",
    "EXAM: , Chest.,HISTORY:,  Cough.,FINDINGS:,  @,The heart is normal.,IMPRESSION:,1.  As above.",
    "HISTORY: Cough,COMPARISON: None,@,IMPRESSION: As above",
    "HISTORY: Cough | @ | IMPRESSION: As above",
    "HISTORY: Cough~@~IMPRESSION: As above",
    "FINDINGS: The heart is normal.\nHistory: @\nIMPRESSION: As above.",
    "HISTORY: Cough.@IMPRESSION: As above",
    "HISTORY:\tCough\t@\tIMPRESSION:\tAs above",
    # Other languages, known and unknown.
    "Indication : Toux. Technique : Face. Résultats : @ Conclusion : Voir ci-dessus.",
    "INDICATION : Toux.\nTECHNIQUE : Face.\n@\nAU TOTAL : Voir ci-dessus.",
    "Indication : Toux.\nAnalyse des clichés : @\nConclusion : Voir ci-dessus.",
    "MOTIVO: Tos.\nHALLAZGOS: @\nCONCLUSIÓN: Ver arriba.",
    "MOTIVO: Tos. TÉCNICA: PA. @ CONCLUSION: Ver arriba.",
    "Klinik: Husten.\nFragestellung: Infiltrat?\nBefund: @\nBeurteilung: Siehe oben.",
    "Indikation: Husten.\nLunge: @\nBeurteilung: Siehe oben.",
    "Indicação: Tosse.\nAchados: @\nConclusão: Acima.",
    "Indication: Yskä.\nLöydökset: @\nConclusion: Katso yllä.",
    "Wskazanie: Kaszel.\nOpis: @\nWnioski: Jak wyżej.",
    "临床诊断：咳嗽。\n@\n诊断意见：见上。",
    "病史：咳嗽。检查方法：胸部正位。@诊断意见：见上。",
    "检查所见：心影正常。对比：@诊断意见：见上。",
]

IN_IMPRESSION = [
    "FINDINGS: See below.\nIMPRESSION:\n1. Normal heart.\n2. @",
    "HISTORY: Cough.\nFINDINGS AND IMPRESSION: @",
    "FINDINGS: See below IMPRESSION: @",
    "FINDINGS: See below.\nIMPRESSION: Normal heart. Other findings: @",
    "FINDINGS: See below.\nIMPRESSION: Normal heart.\nCritical result: @",
    "FINDINGS: See below.\nIMPRESSION: Normal heart.\nFinding: @",
    "FINDINGS: See below.\nIMPRESSION: Normal heart. Discussed with Dr. Lee\n@",
    "FINDINGS: See below.\nIMPRESSION: Normal heart.\nRECOMMENDATION: CT. @",
    "IMPRESSION: @\nHISTORY: Cough.\nFINDINGS: See above.",
    "FINDINGS: See below.\nIMPRESSION: Normal heart.\nWET READ: @",
    "FINDINGS: See below.\nIMPRESSION: Normal heart.\nCLINICAL IMPRESSION: @",
]

IN_ADDENDUM = [
    *(
        f"{WHOLE}{above}{heading}@"
        for above in ("\n", " ", f"\n{SIGNED}\n\n")
        for heading in (
            *("ADDENDUM: ", "Addendum\n", "ADDENDUM #2 (01/02/2024 10:31): ", "Addendum by Dr. Lee: ", "Nachtrag: "),
            *("ADDENDUM:\nIMPRESSION: ", "ADDENDUM:\nFINDINGS: ", "ADDENDUM:\nReason: ", "CORRECTION: ", "补充报告："),
            *("ADDENDUM:\nCOMPARISON: CT of 2020.\n", "ADDENDUM - ", "ADDENDUM "),
        )
    ),
    f"{WHOLE}\n*** ADDENDUM ***\n@\n{SIGNED}",
    f"{WHOLE}\nADDENDUM: Called.\n{SIGNED}\nADDENDUM: @",
    f"ADDENDUM: @\n{HEAD}\n{WHOLE}",
    f"ADDENDUM: @\n{SIGNED}\n\nORIGINAL REPORT\n{WHOLE}",
    f"ADDENDUM:\nIMPRESSION: @\n\n{HEAD}\n{WHOLE}",
    "FINDINGS: The heart is normal.\nADDENDUM: @\nIMPRESSION: No acute disease.",
    "The heart is normal.\nADDENDUM: @",
    *(
        f"{WHOLE}\n{above}{gap}@"
        for above in (
            *(SIGNED, "Signed by Ann Lee.", "Radiologist: Ann Lee", "Ann B. Lee, M.D.\nStaff radiologist"),
            *("END OF REPORT\n", "NOTIFICATION:", "NOTIFICATION: Discussed with Dr. Lee.", "TECHNIQUE: CT."),
            "报告医师：李明",
        )
        for gap in (" ", "\n", "\n\n")
    ),
]

FINDINGS = [
    "There is a large left pneumothorax.",
    "Small right pleural effusion.",
    "No pneumothorax.",
    "2.2 cm nodule in the right lung.",
    "ET tube in the right main bronchus.",
    "Known lymphoma has grown.",
    "Opacity concerning for pneumonia.",
    "Azygos lobe and bifid fourth rib.",  # No word list knows it.
    "Épanchement pleural droit.",
    "右侧气胸。",
]
