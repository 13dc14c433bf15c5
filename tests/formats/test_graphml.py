"""Each element of a GraphML file is read or refused."""

import pytest

import exactnet as en

KEYS = """
<key id="a" for="node" attr.name="activation"/>
<key id="w" for="edge" attr.name="weight" attr.type="double"/>
"""
NODES = '<node id="x"/><node id="y"><data key="a">identity</data></node>'
EDGE = '<edge source="x" target="y"><data key="w">2</data></edge>'
BIAS = '<key id="b" {} attr.name="bias" attr.type="int"><default>5</default></key>'.format
UNBIASED = NODES.replace('"x"/>', '"x"><data key="b">0</data></node>')


@pytest.fixture
def load(tmp_path):
    def read(body=NODES + EDGE, keys="", after="", edges="directed"):
        text = f'{KEYS}{keys}<graph edgedefault="{edges}">{body}</graph>{after}'
        path = tmp_path / "net.graphml"
        path.write_text(f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{text}</graphml>')
        return en.load(path)

    return read


@pytest.mark.parametrize("scope", ['for="node"', 'for="all"', ""])
def test_a_default_is_used_whatever_its_scope(load, scope):
    assert load(UNBIASED + EDGE, BIAS(scope))(1) == 7


def test_a_default_weight_for_all_goes_to_the_edges(load):
    key = '<key id="weight" for="all"><default>1/3</default></key>'
    assert load(f'{NODES}<edge source="x" target="y"/>', key)(3) == 1


def test_drawings_comments_and_any_order_are_allowed(load):
    drawn = '"x"><desc>in</desc><data key="g"><s:Shape xmlns:s="urn:s"/></data></node>'
    body = EDGE.replace("<edge", '<edge directed="true"') + NODES.replace('"x"/>', drawn)
    assert load(body, '<key id="g" for="node"/>', edges="undirected")(1) == 2


@pytest.mark.parametrize(
    ("reason", "parts"),
    [
        ("holds 2 graphs", {"after": "<graph/>"}),
        ("a <hyperedge> inside a <graph>", {"body": f"{NODES}{EDGE}<hyperedge/>"}),
        ("a <graph> inside a <node>", {"body": f'{NODES}{EDGE}<node id="z"><graph/></node>'}),
        ("a <port> inside a <node>", {"body": f'{NODES}{EDGE}<node id="z"><port/></node>'}),
        ("node 'x': it needs an id of its own", {"body": NODES * 2 + EDGE}),
        ("at most one edge", {"body": NODES + EDGE * 2}),
        ("a directed graph", {"edges": "undirected"}),
        ("a directed graph", {"body": NODES + EDGE.replace("<edge", '<edge directed="false"')}),
        ("is not a node", {"body": NODES + EDGE.replace('"x"', '"z"')}),
        ("'weight' would be ignored", {"body": NODES + EDGE.replace("<edge", '<edge weight="3"')}),
        ("given twice", {"body": NODES + EDGE.replace("<data", '<data key="w">1</data><data')}),
        ("no key 'a' is declared for a <edge>", {"body": NODES + EDGE.replace('"w"', '"a"')}),
        ("holds markup", {"body": NODES + EDGE.replace(">2<", ">2<b/>5<")}),
        ("loose text", {"body": NODES + EDGE.replace("<data", "3<data")}),
        ("not a finite double", {"body": NODES + EDGE.replace(">2<", ">NaN<")}),
        ("declared twice", {"keys": '<key id="w" for="edge" attr.name="weight"/>'}),
        ("two defaults", {"keys": BIAS("") + BIAS('for="node"')}),
        ("'bias' belongs to a <node>", {"keys": BIAS('for="graph"')}),
        ("belongs to a <graph>", {"keys": '<key id="inputs"/>', "after": '<data key="inputs"/>'}),
        *(
            (
                reason,
                {"keys": f'<key id="{key}"/>', "body": f'{NODES}{EDGE}<data key="{key}">[]</data>'},
            )
            for key, reason in (("output", "did you mean 'outputs'"), ("outputs", "list is empty"))
        ),
    ],
)
def test_what_would_be_dropped_is_refused(load, reason, parts):
    with pytest.raises(en.BadInput, match=reason):
        load(**parts)
