"""Opening a shared run from a stand-in for the hub, on loopback."""

import hashlib
import json
import shutil
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

import mrg
from mrg import MrgError
from tests.support import as_format

COMMIT = "c" * 40


@pytest.fixture
def hub(sharing, tmp_path, monkeypatch):
    """Serves a copy of the shared run as lab/model, and notes what is asked for."""
    folder, asked = shutil.copytree(sharing.out, tmp_path / "repository"), []
    (folder / "setup.py").write_text("raise SystemExit")

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            repository, _, rest = self.path.partition("/resolve/")
            revision, _, name = rest.partition("/")
            found = repository == "/lab/model" and revision in ("main", "v1", COMMIT) and (folder / name).is_file()
            body = (folder / name).read_bytes() if found else b""
            self.send_response(200 if found else 404)
            headers = {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha256(body).hexdigest()} if found else {}
            for key, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(key, str(value))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        endpoint = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
        settings = {"ENDPOINT": endpoint, "HUGGINGFACE_CO_URL_TEMPLATE": template, "HF_HUB_OFFLINE": False}
        for name, value in (settings | {"HF_HUB_CACHE": str(tmp_path / "cache")}).items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield SimpleNamespace(folder=folder, asked=asked)
        server.shutdown()


def test_a_repository_drafts_as_its_folder_does_and_then_offline(hub, sharing, command, monkeypatch):
    image = sharing.rows[0]["images"].split("|")[0]
    expected = mrg.load(sharing.out, device="cpu").generate(image).report
    assert command("generate", "hf://lab/model@v1", image).stdout.strip() == expected
    files = {path.rpartition("/")[2] for path in hub.asked if "/resolve/" in path}
    assert files == {path.name for path in sharing.out.iterdir()} - {"README.md"}
    assert {path.split("/")[4] for path in hub.asked if "weights" in path} == {COMMIT}
    hub.asked.clear()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert mrg.load("hf://lab/model@v1", device="cpu").generate(image).report == expected and not hub.asked


def test_a_repository_with_the_search_keys_of_an_earlier_format_opens(hub, sharing):
    image, recipe = sharing.rows[0]["images"].split("|")[0], as_format(hub.folder, 2) / "recipe.yaml"
    text = recipe.read_text(encoding="utf-8")
    recipe.write_text(text.replace("search:\n", "search:\n  copy_guard: true\n  neighbours: 0\n"), encoding="utf-8")
    assert "copy_guard" in recipe.read_text(encoding="utf-8")
    assert mrg.load("hf://lab/model").generate(image).report == mrg.load(sharing.out).generate(image).report


def test_a_build_begins_from_a_repository(hub, build):
    other = {"use": "transformer", "width": 8, "layers": 1, "reads": ["delta.current", "delta.text"]}
    run = build({"init_from": "hf://lab/model", "decoder": other, "stages.write.epochs": 1, "search.max_tokens": 3})
    log = (run.path / "log.jsonl").read_text()
    assert "image, report, delta" in log and "held-out patients is unknown" in log


def test_only_an_address_reaches_the_network(hub):
    for name, message in (("lab/model", "is not a run"), ("hf://model", "OWNER/NAME"), ("hf://a/b@x/../y", "OWNER")):
        with pytest.raises(MrgError, match=message):
            mrg.load(name)
    assert not hub.asked
    with pytest.raises(MrgError, match=r"run\.json could not be downloaded from hf://lab/other"):
        mrg.load("hf://lab/other")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("run.json", '"shared": {', '"other": {', "not written by `mrg share`"),
        ("run.json", '"vocabulary.json"', '"setup.py"', "lists the file 'setup.py'"),
        ("run.json", '"vocabulary.json"', '"components/../config.json"', "lists the file"),
        ("recipe.yaml", "cache: true", "init_from: runs/mine", "sets init_from"),
        ("recipe.yaml", "split_seed: 0", "options: {images: here}", "sets data.options"),
        ("recipe.yaml", "weights: none", "weights: ~/mine.pt", "weights is a path"),
    ],
)
def test_a_repository_that_asks_for_more_is_refused(hub, file, old, new, message):
    (hub.folder / file).write_text((hub.folder / file).read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(MrgError, match=message):
        mrg.load("hf://lab/model")
    assert not [path for path in hub.asked if "setup" in path or "config" in path]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("origin.json", {"name": "a/b", "folder": "models", "commit": COMMIT, "packed": False}, "by a hub repository"),
        ("origin.json", {"name": "a/b", "folder": None, "commit": "main", "packed": False}, "and a commit"),
        ("tokenizer_config.json", {"vocab_file": "words.txt"}, "vocab_file is"),
        ("open_clip_config.json", {"vision_cfg": {"timm_model_name": "hf-hub:a/b"}}, "timm_model_name is"),
    ],
)
def test_a_base_that_points_elsewhere_is_refused(hub, file, content, message):
    (path := hub.folder / "components" / "image" / file).parent.mkdir(parents=True)
    path.write_text(json.dumps(content))
    record = json.loads((hub.folder / "run.json").read_bytes())
    record["shared"]["files"].append(f"components/image/{file}")
    (hub.folder / "run.json").write_text(json.dumps(record))
    with pytest.raises(MrgError, match=message):
        mrg.load("hf://lab/model")
