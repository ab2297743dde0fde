"""Every command here names the test's own server with --from, or stops before any download."""

import hashlib
import json

import pytest
from click.testing import CliRunner

from mrg.cli.fetch import fetch
from mrg.core.errors import MrgError
from mrg.core.registry.options import make

ZIP = "COV-CTR with English reports.zip"
XML = b'<eCitation><uId id="CXR7"/><parentImage id="CXR7_IM-1-1001"/></eCitation>'
COVID = b"patientid,offset,finding,view,modality,filename,clinical_notes\n1,0,COVID-19,PA,X-ray,a.png,Cough.\n"


@pytest.fixture
def run(server, pack, tmp_path):
    server.files = {
        "NLMCXR_reports.tgz": pack("tgz", {"ecgen-radiology/7.xml": XML}),
        "NLMCXR_png.tgz": pack("tgz", {"CXR7_IM-1-1001.png": b"picture"}),
        ZIP: pack("zip", {"set/reports_ZH_EN.csv": b"image_id,COVID,reports_En\n1.png,0,Clear.\n", "set/1.png": b"p"}),
        "master.zip": pack("zip", {"master/metadata.csv": COVID, "master/images/a.png": b"picture"}),
    }

    def run(name, flags=("--accept-terms", "--json")):
        arguments = [name, "--from", server.url, "--out", str(tmp_path / "out"), *flags]
        return CliRunner().invoke(fetch, arguments, catch_exceptions=False)

    return run


@pytest.mark.parametrize("name", ["open-i", "cov-ctr", "covid-cxr"])
def test_what_is_fetched_can_be_read(run, tmp_path, name):
    result = run(name)
    reader = make("dataset", name)
    assert reader.download.terms in result.stderr
    assert json.loads(result.stdout)["folder"] == str(tmp_path / "out")
    assert reader.recognises(tmp_path / "out")
    [study] = reader.read(tmp_path / "out").studies
    assert study.images[0].is_file()


def test_nothing_is_fetched_before_the_terms_are_accepted(run, server, tmp_path):
    with pytest.raises(MrgError, match="add --accept-terms"):
        run("open-i", flags=())
    assert not server.starts
    assert not (tmp_path / "out").exists()


def test_a_second_run_downloads_only_if_files_went_missing(run, server, tmp_path):
    first = json.loads(run("covid-cxr").stdout)
    assert first["complete"]
    assert first["archives"][0]["sha256"] == hashlib.sha256(server.files["master.zip"]).hexdigest()
    assert json.loads(run("covid-cxr").stdout) == first
    assert len(server.starts) == 1
    (tmp_path / "out/images/a.png").unlink()
    run("covid-cxr")
    assert (tmp_path / "out/images/a.png").is_file()


def test_fewer_files_than_published_are_reported(run):
    result = run("open-i")
    assert not json.loads(result.stdout)["complete"]
    assert "1 of 7,470 files" in result.stderr


def test_a_cut_download_of_unknown_length_is_caught_and_then_cured(run, server):
    server.tells_length, server.cuts = False, [100]
    with pytest.raises(MrgError, match=r"damaged or incomplete.*was deleted"):
        run("covid-cxr")
    assert json.loads(run("covid-cxr").stdout)["complete"]


def test_the_wrong_archive(run, server):
    server.files["master.zip"] = server.files[ZIP]
    with pytest.raises(MrgError, match=r"not the expected archive: it has 0 of 1 files 'metadata\.csv'"):
        run("covid-cxr")


def test_a_folder_with_other_files_is_left_alone(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/metadata.csv").write_text("mine")
    with pytest.raises(MrgError, match="already holds something else"):
        run("covid-cxr")
    assert (tmp_path / "out/metadata.csv").read_text() == "mine"


def test_two_data_sets_do_not_share_a_folder(run):
    run("covid-cxr")
    with pytest.raises(MrgError, match="holds another data set"):
        run("cov-ctr")


@pytest.mark.parametrize(("name", "message"), [("mimic-cxr", "no public download"), ("openi", "mean 'open-i'")])
def test_names_that_cannot_be_fetched(run, name, message):
    with pytest.raises(MrgError, match=message):
        run(name)
