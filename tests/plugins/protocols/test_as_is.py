from mrg.core.evaluation.protocol import make_protocol


def test_as_is_changes_only_white_space():
    protocol = make_protocol("as-is", [])
    assert protocol.report(" A  Nodule;\n1.5 cm. ") == "A Nodule; 1.5 cm."
