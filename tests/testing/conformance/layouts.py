"""A tiny sample of each built-in layout."""

import json

import pydicom
from pydicom.uid import ComputedRadiographyImageStorage, ExplicitVRLittleEndian

from mrg.plugins.datasets.mimic_tables import FINDINGS

_FILES = {
    "open-i": {
        "ecgen-radiology/1.xml": '<eCitation><uId id="CXR1"/><Abstract><AbstractText Label="FINDINGS">Clear.'
        '</AbstractText></Abstract><parentImage id="CXR1_IM-0001-1001"/></eCitation>',
        "NLMCXR_png/CXR1_IM-0001-1001.png": "picture",
    },
    "open-i-kaggle": {
        "indiana_reports.csv": "uid,indication,findings,impression\n1,Cough.,Clear.,Normal.\n",
        "indiana_projections.csv": "uid,filename,projection\n1,1_IM-0001-1001.dcm.png,Frontal\n",
    },
    "r2gen": {
        "annotation.json": json.dumps({"train": [{"id": "1", "report": "Clear.", "image_path": ["1.png"]}]}),
        "images/1.png": "picture",
    },
    "mimic-cxr": {
        "mimic-cxr-2.0.0-metadata.csv": "dicom_id,subject_id,study_id,ViewPosition,StudyDate,StudyTime\n"
        "d,10000001,51,PA,21800506,100000.0\n",
        "mimic-cxr-2.0.0-split.csv": "dicom_id,study_id,subject_id,split\nd,51,10000001,validate\n",
        "mimic-cxr-2.0.0-chexpert.csv": f"subject_id,study_id,{','.join(FINDINGS)}\n10000001,51,1.0{',' * 13}\n",
        "files/p10/p10000001/s51.txt": " FINDINGS: Clear.\n \n IMPRESSION: Normal.\n",
    },
    "cov-ctr": {"reports_ZH_EN.csv": "image_id,COVID,reports_En\n1.png,1,Opacities.\n", "1.png": "picture"},
    "ct-rate": {
        "radiology_text_reports/train_reports.csv": "VolumeName,Findings_EN,Impressions_EN\n"
        "train_1_a_1.nii.gz,Clear.,Normal.\n"
    },
    "covid-cxr": {
        "metadata.csv": "patientid,offset,finding,view,modality,folder,filename,clinical_notes\n"
        "1,3,COVID-19,PA,X-ray,images,1.png,Worse.\n",
        "images/1.png": "picture",
    },
}


def write_sample(layout, folder):
    if layout == "rexrank":
        (folder / "input.json").write_text(json.dumps({"1": {"image_path": ["1.png"], "section_findings": "Clear."}}))
        return folder / "input.json"
    if layout == "dicom":
        file = pydicom.Dataset()
        file.SOPClassUID, file.SOPInstanceUID, file.StudyInstanceUID = ComputedRadiographyImageStorage, "1.2", "1.1"
        file.Rows, file.Columns, file.PhotometricInterpretation = 2, 2, "MONOCHROME2"
        file.file_meta = pydicom.dataset.FileMetaDataset()
        file.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        file.save_as(folder / "1.dcm", enforce_file_format=True)
        return folder
    for name, text in _FILES[layout].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder
