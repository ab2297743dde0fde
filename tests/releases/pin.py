"""Record a release's public interface: `PYTHONPATH=CHECKOUT python tests/releases/pin.py tests/releases/N`.

It describes whichever `mrg` is imported, through its commands and public names, so it works on any release.
An interface is a mapping of sections, each a flat mapping of entries. `breaks` compares two of them.
"""

import csv
import dataclasses
import enum
import inspect
import json
import os
import pkgutil
import sys
import tempfile
import threading
import tomllib
import zipfile
from contextlib import chdir
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from unittest import mock

import click
from click.testing import CliRunner
from fastapi.testclient import TestClient

import mrg
import mrg.sdk

ROOT = Path(mrg.__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
MAIN = pkgutil.resolve_name(PROJECT["scripts"]["mrg"])
STORED = Path(__file__).resolve().parents[1] / "formats" / "1"
IMAGES = sorted((STORED / "images").iterdir())
EXISTS = "exists"


def breaks(pinned, current):
    """List what would break a program written against one section of `pinned`.

    Every entry must remain, with its value. A list holds what callers must supply, so it may shrink but not grow.
    """
    found = []
    for key, then in pinned.items():
        if key not in current:
            found.append(f"{key} is gone")
        elif not set(current[key]) <= set(then) if isinstance(then, list) else current[key] != then:
            found.append(f"{key} was {then}, and is {current[key]}")
    return found


def run(*words):
    """Run a command in this process, and return the JSON that it prints."""
    result = CliRunner().invoke(MAIN, [*map(str, words), "--json"])
    assert result.exit_code == 0, f"mrg {words}: {result.output}"
    return json.loads(result.stdout)


def _signature(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    parameters = [
        p for p in parameters if not p.name.startswith("_") and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]
    yield f"{name} requires", [p.name for p in parameters if p.default is p.empty]
    for position, p in enumerate(parameters):
        if p.kind != p.KEYWORD_ONLY:
            yield f"{name} position {position}", p.name
        if p.kind != p.POSITIONAL_ONLY:
            yield f"{name}({p.name})", EXISTS
        if p.default is not p.empty:
            yield f"{name}({p.name}) default", repr(p.default)


def _class(name, cls):
    if issubclass(cls, enum.Enum):
        yield from ((f"{name}.{member.name}", member.value) for member in cls)
        return
    if dataclasses.is_dataclass(cls):
        yield from _signature(name, cls)
    yield f"{name} abstract methods", sorted(getattr(cls, "__abstractmethods__", ()))
    own = [base for base in cls.__mro__ if base.__module__.startswith("mrg.")]
    for base in cls.__mro__:
        if base not in own and base.__name__ in ("Module", "Exception"):
            yield f"{name} is a {base.__name__}", EXISTS
    for member in {key for base in own for key in (*vars(base), *inspect.get_annotations(base)) if key[0] != "_"}:
        value = getattr(cls, member, None)
        if inspect.isroutine(value) and callable(value):  # A cached property is not.
            yield from _signature(f"{name}.{member}", value)
        else:
            yield f"{name}.{member}", EXISTS
            if isinstance(value, bool | int | float | str | tuple) and not dataclasses.is_dataclass(cls):
                yield f"{name}.{member} default", repr(value)


def names():
    for module in (mrg, mrg.sdk):
        for word in module.__all__:
            name, thing = f"{module.__name__}.{word}", getattr(module, word)
            yield name, EXISTS
            if inspect.isclass(thing):
                yield from _class(name, thing)
            elif inspect.isroutine(inspect.unwrap(thing)):
                yield from _signature(name, thing)


def returned_objects():
    """The documented attributes that only instances have."""
    loaded = mrg.load(STORED / "run", device="cpu", quiet=True)
    for name, thing, attributes in (
        ("Run", loaded, ["path"]),
        ("Explanation", loaded.explain(IMAGES[0]), ["draft"]),
        ("read_table()", mrg.sdk.read_table(STORED / "studies.csv"), ["path", "columns", "__iter__"]),
    ):
        yield from ((f"{name}.{attribute}", EXISTS) for attribute in attributes if hasattr(thing, attribute))


def events():
    """The hook specifications, found by pluggy's mark in the modules that `listens` imports."""
    mark = f"{mrg.sdk.listens.project_name}_spec"
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("mrg.")]
    classes = {cls for module in modules for cls in vars(module).values() if inspect.isclass(cls)}
    for name, function in (item for cls in classes for item in vars(cls).items()):
        if inspect.isfunction(function) and hasattr(function, mark):
            yield from ((f"{name}({p})", EXISTS) for p in inspect.signature(function).parameters if p != "self")


def commands(command=MAIN, name="mrg"):
    yield (
        f"{name} requires",
        [p.opts[0] if isinstance(p, click.Option) else str(i) for i, p in enumerate(command.params) if p.required],
    )
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    options = [(word, p) for p in command.params if p not in arguments for word in (*p.opts, *p.secondary_opts)]
    for word, p in [*((f"argument {i}", p) for i, p in enumerate(arguments)), *options]:
        yield (
            f"{name} {word}",
            "flag" if getattr(p, "is_flag", False) else f"takes {'many' if p.nargs < 0 else p.nargs}",
        )
        if p.multiple:
            yield f"{name} {word} repeats", EXISTS
        if isinstance(p.default, str | int | float) and not getattr(p, "is_flag", False):
            yield f"{name} {word} default", p.default
        yield from ((f"{name} {word}={choice}", EXISTS) for choice in getattr(p.type, "choices", ()))
    for word, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{name} {word}")


def _schema(rule, path, document, inputs=False):
    """The keys, defaults and choices of a JSON Schema, by path. With `inputs`, also which keys are required."""
    if not isinstance(rule, dict):
        return
    inner = partial(_schema, document=document, inputs=inputs)
    if "$ref" in rule:
        target, steps = document, rule["$ref"].split("/")[1:]
        for step in steps:
            target = target[step]
        yield from inner(target, path)
    if rule.get("default") is not None:
        yield f"{path} default", json.dumps(rule["default"], sort_keys=True)
    for choice in rule.get("enum", [rule["const"]] if "const" in rule else []):
        yield f"{path}={choice}", EXISTS
    if inputs and "properties" in rule:
        yield f"{path} requires", rule.get("required", [])
    for key, below in rule.get("properties", {}).items():
        yield f"{path}.{key}", EXISTS
        yield from inner(below, f"{path}.{key}")
    for below in (*rule.get("anyOf", ()), *rule.get("allOf", ())):
        yield from inner(below, path)
    if "then" in rule:  # The options of the plugin that the condition names.
        condition = next(iter(rule["if"].get("properties", {}).values()), {})
        chosen = condition.get("const") or min(condition.get("enum", [""]), key=len)
        yield from inner(rule["then"], f"{path}<{chosen}>")
    yield from inner(rule.get("items"), f"{path}[]")
    yield from inner(rule.get("additionalProperties"), f"{path}.*")


def recipe_keys():
    schema = run("schema")
    return _schema(schema, "recipe", schema)


def _built_in(listing):
    return [each for each in run(listing) if each["distribution"] == PROJECT["name"]]


def recipes():
    return ((each["name"], EXISTS) for each in _built_in("recipes"))


def plugins():
    for each in _built_in("plugins"):
        name = f"{each['kind']} {each['name']}"
        shown = run("plugins", "show", f"{PROJECT['name']}:{each['name']}", "--kind", each["kind"])
        yield f"{name} requires", [option["name"] for option in shown["options"] if option["required"]]
        for option in shown["options"]:
            yield f"{name}({option['name']})", EXISTS
            if not option["required"]:
                yield f"{name}({option['name']}) default", json.dumps(option["default"])
        yield from ((f"{name} reads {slot}", memory) for slot, memory in shown.get("reads", {}).items())
        yield from ((f"{name} {key} {item}", EXISTS) for key in ("gives", "losses") for item in shown.get(key, ()))


def extras():
    return ((name, EXISTS) for name in PROJECT["optional-dependencies"])


def _client():
    """A client of the app that `mrg serve` would run."""
    env = {"MRG_TOKEN": (token := "a-token-of-enough-characters")}
    with mock.patch("uvicorn.Server.run", autospec=True) as serve:
        result = CliRunner().invoke(MAIN, ["serve", str(STORED / "run"), "--port", "0", "--device", "cpu"], env=env)
    assert result.exit_code == 0, result.output
    return TestClient(
        serve.call_args.args[0].config.app, "http://127.0.0.1", headers={"Authorization": f"Bearer {token}"}
    )


def server():
    document = _client().get("/openapi.json").json()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            name = f"{method.upper()} {path}"
            yield name, operation["operationId"]
            bodies = {"request": operation.get("requestBody", {})} | operation["responses"]
            for part, body in bodies.items():
                for media_type, content in body.get("content", {}).items():
                    yield f"{name} {part} {media_type}", EXISTS
                    yield from _schema(content.get("schema"), f"{name} {part}", document, inputs=part == "request")


def _fetch(name="covid-cxr"):
    """Fetch from a local mirror, whose archives hold one empty file for each pattern that the plugin expects."""
    plugin = pkgutil.resolve_name(run("plugins", "show", name, "--kind", "dataset")["target"])
    Path("mirror").mkdir()
    for archive in plugin.download.archives:
        with zipfile.ZipFile(Path("mirror", archive.url.rpartition("/")[2]), "w") as packed:
            for pattern in archive.holds:
                packed.writestr(f"top/{pattern.replace('*', 'x')}", "")
    handler = partial(SimpleHTTPRequestHandler, directory="mirror")
    with HTTPServer(("127.0.0.1", 0), handler) as mirror, mock.patch.dict(os.environ, no_proxy="127.0.0.1"):
        threading.Thread(target=mirror.serve_forever, args=[0.01], daemon=True).start()
        try:
            return run("data", "fetch", name, "--accept-terms", "--from", f"http://127.0.0.1:{mirror.server_port}")
        finally:
            mirror.shutdown()


def _read(path):
    text = Path(path).read_text(encoding="utf-8")
    return [json.loads(line) for line in text.splitlines()] if str(path).endswith(".jsonl") else json.loads(text)


def _rate_all(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        Path("rated.csv").write_text("item,rating\n" + "".join(f"{row['item']},5\n" for row in csv.DictReader(file)))
    return "rated.csv"


def _outputs():
    """Use every command in the current folder, and yield each JSON that it prints or writes."""
    data, cpu = "phantom/studies.csv", ("--device", "cpu")
    yield "data phantom", run("data", "phantom", "--out", "phantom", "--patients", 20)
    yield "data check", run("data", "check", data)
    yield "data import", run("data", "import", data, "--out", "manifest.jsonl")
    yield "manifest.jsonl", _read("manifest.jsonl")
    yield "data preview", run("data", "preview", IMAGES[0], "--out", "preview.png")
    yield "data fetch", _fetch()
    yield "label", run("label", data, "--labeler", "chexpert", "--out", "labels.csv")
    yield "recipes", run("recipes")
    yield "plugins", run("plugins")
    yield "plugins show", run("plugins", "show", "disease")
    yield "plugins new", run("plugins", "new", "metric", "mine", "--out", "mine")
    yield "plugins check", run("plugins", "check", "bleu")

    build = ("build", "--recipe", STORED / "ensemble" / "recipe.yaml", "--data", data, *cpu)
    for stage in ("interpret", "write"):
        build += ("--set", f"stages.{stage}={{epochs: 1, min_epochs: 0}}")
    yield "build --dry-run", run(*build, "--dry-run")
    yield "build", (built := run(*build, "--out", "built"))
    # The sample is the first draft, and has `warnings` only if the weights happen to give it one.
    first, *others = _read(Path("built", "predictions.jsonl"))
    assert built["sample"] == first
    yield from (("build", {"sample": draft}) for draft in others)
    for name in ("run.json", "metrics.json", "predictions.jsonl", "splits.jsonl", "log.jsonl"):
        yield name, _read(Path("built", name))
    yield "cache", run("cache")

    Path("prior.txt").write_text("There is a nodule.")
    study = (IMAGES[1], "--indication", "Cough.", "--prior", IMAGES[0], "prior.txt", *cpu)
    for name in ("run", "ensemble"):
        yield "generate", run("generate", STORED / name, *study, "--export", f"{name}.json")
        yield "generate --export", _read(f"{name}.json")
    # A fresh run's drafts may have no `warnings`. One of the stored ensemble's always has.
    for source, out in (("built", "drafts.jsonl"), (STORED / "ensemble", "stored.jsonl")):
        yield "generate --data", run("generate", source, "--data", STORED / "studies.csv", "--out", out, *cpu)
        yield "drafts.jsonl", _read(out)

    yield "score", run("score", "built/predictions.jsonl", "--data", data)
    systems = ("built", STORED / "run" / "predictions.jsonl")
    yield "compare", run("compare", *systems, "--out", "compared", "--metric", "bleu", "--swap", "images", *cpu)
    yield "results.json", _read("compared/results.json")
    sheet = _rate_all(next(Path("compared/rating-sheets").iterdir()))
    yield "compare --ratings", run("compare", "--ratings", sheet, "--out", "compared")
    yield "bench", run("bench", "baselines/constant.yaml", "--no-baselines", "--data", data, "--out", "bench", *cpu)
    yield "cache clear", run("cache", "clear")


def _keys(value, path):
    if isinstance(value, list):
        for item in value:
            yield from _keys(item, f"{path}[]")
    elif isinstance(value, dict) and not path.endswith(".warnings"):  # Which warnings arise depends on the weights.
        for key, item in value.items():
            yield f"{path}.{key}", EXISTS
            yield from _keys(item, f"{path}.{key}")


def json_keys():
    with tempfile.TemporaryDirectory() as folder, chdir(folder), mock.patch.dict(os.environ, MRG_CACHE=f"{folder}/c"):
        return [entry for name, value in _outputs() for entry in _keys(value, f"{name}: ")]


SECTIONS = {
    section.__name__: section
    for section in (names, returned_objects, events, commands, recipe_keys, recipes, plugins, extras, server, json_keys)
}


if __name__ == "__main__":
    out = Path(sys.argv[1]).resolve()
    out.mkdir()
    interface = {name: dict(section()) for name, section in SECTIONS.items()}
    (out / "interface.json").write_text(json.dumps(interface, indent=0, sort_keys=True) + "\n", encoding="utf-8")
    for kind in pkgutil.resolve_name("mrg.core.registry.discovery:KINDS"):
        run("plugins", "new", kind, f"pinned-{kind}", "--out", out / "plugins" / kind)
    print(f"Pinned the mrg of {ROOT} in {out}.")
