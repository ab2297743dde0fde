from mrg.core.evaluation.protocol import prepare


def test_the_default_protocol():
    assert prepare("A 1.5-cm Nodule;\nX-ray_2.") == "a 1 5 cm nodule x ray 2"
    assert prepare("右肺见CT值，30。") == "右 肺 见 ct 值 30"
    assert prepare("फेफड़े साफ़।") == "फेफड़े साफ़"
