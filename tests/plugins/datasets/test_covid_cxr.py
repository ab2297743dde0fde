from mrg.plugins.datasets.covid_cxr import CovidCxr
from mrg.sdk import State

METADATA = """patientid,offset,finding,view,modality,folder,filename,clinical_notes,
11a,-2,COVID-19,AP Supine,X-ray,images,a.png,Fever.,
11a,3,COVID-19,PA,X-ray,images,b.png,Worse.,
11a,3,COVID-19,L,X-ray,images,c.png,Worse. ,
12,?,todo,?,X-ray,images,d.png,Unclear.,
13,0,SARS,PA,X-ray,images,copy.png,The same picture.,
14,0,SARS,Axial,CT,images,e.png,A slice.,
15,0,SARS,PA,X-ray,images,f.png,,
16,0,SARS,PA,X-ray,images,gone.png,Absent.,
"""


def test_series_views_and_exclusions(write, tmp_path, reasons):
    write("metadata.csv", METADATA)
    for name in "abcdef":
        write(f"images/{name}.png", name)
    write("images/copy.png", "a")
    assert CovidCxr.recognises(tmp_path)
    data = CovidCxr().read(tmp_path)
    assert [(s.id, s.patient, s.time, s.views, s.report, s.labels) for s in data.studies] == [
        ("a.png", "11a", -2, ("frontal",), "Fever.", {"covid": State.POSITIVE}),
        ("b.png", "11a", 3, ("frontal", "lateral"), "Worse.", {"covid": State.POSITIVE}),
        ("d.png", "12", None, (), "Unclear.", {}),
    ]
    expected = ["a copy of an earlier row's image", "CT, not an X-ray", "no clinical notes", "the image is absent"]
    assert reasons(data) == dict.fromkeys(expected, 1)


def test_a_copy_without_images_keeps_its_studies(write):
    assert len(CovidCxr().read(write("metadata.csv", METADATA)).studies) == 5


def test_another_metadata_file_is_not_claimed(write, tmp_path):
    write("metadata.csv", "study_id,images,report\n")
    assert not CovidCxr.recognises(tmp_path)


def test_a_bad_offset_names_its_row(write, fault):
    data = CovidCxr().read(write("metadata.csv", METADATA.replace("-2", "soon")))
    assert fault(data).startswith("a.png | metadata.csv row 2: The offset 'soon'")


def test_every_real_row_is_accounted_for(real_data, reasons):
    data = CovidCxr().read(real_data / "covid-cxr")
    images = [image for study in data.studies for image in study.images]
    assert len(images) + len(data.excluded) == 758
    assert len(images) + reasons(data)["a copy of an earlier row's image"] == 508
    assert reasons(data)["CT, not an X-ray"] == 84


def test_on_the_real_series_no_prior_is_dated_at_or_after_its_study(real_data, build):
    run = build(recipe="baselines/last-report", tiny={"retriever.k": 3}, data=real_data / "covid-cxr")
    studies = {study.id: study for study in CovidCxr().read(real_data / "covid-cxr").studies}
    drafts = run.generate_many(real_data / "covid-cxr")
    pairs = [(studies[prior], studies[draft.study_id]) for draft in drafts for prior in draft.priors]
    assert len(pairs) > 100
    assert all(prior.patient == study.patient and prior.time < study.time for prior, study in pairs)


def test_a_table_that_r_saved_with_decimal_commas_has_no_report_called_na(write, reasons):
    saved = METADATA.replace("f.png,,", "f.png,NA,NA").replace(",", ";").replace("-2", "-2,5")
    data = CovidCxr().read(write("metadata.csv", saved))
    assert reasons(data)["no clinical notes"] == 1 and data.studies[0].time == -2.5
