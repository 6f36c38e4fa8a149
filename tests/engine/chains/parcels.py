"""A project whose tests really run, and the edit that mends it."""

SUITE = "python3 -m unittest"
WITHOUT_POUNDS = '{"kg": 1000}'
WITH_POUNDS = '{"kg": 1000, "lb": 454}'
SED = """sed -i 's/"kg": 1000/"kg": 1000, "lb": 454/' parcel.py"""
WEIGHT_TEST = '    def test_weight(self):\n        self.assertEqual(parcel.grams("lb"), 454)\n\n'
FILES = {
    "parcel.py": f'def grams(unit):\n    return {WITHOUT_POUNDS}[unit]\n\n\ndef carrier():\n    return "post"\n',
    "test_parcel.py": (
        "import os\nimport unittest\n\nimport parcel\n\n\nclass Parcel(unittest.TestCase):\n"
        f'{WEIGHT_TEST}    def test_carrier(self):\n        self.assertEqual(parcel.carrier(), "post")\n'
    ),
    "banner.py": 'COLOUR = "red"\n',
    "README.md": "Parcels.\n",
    ".gitignore": ".env\n",
}


def mend(agent):
    return agent.edit("parcel.py", WITHOUT_POUNDS, WITH_POUNDS)


def solve(agent):
    agent.run(SUITE)
    mend(agent)
    agent.run(SUITE)


def require(repo, condition):
    """Make the failing test depend on `condition` alone."""
    test = f'    def test_weight(self):\n        self.assertTrue({condition}, "depot unreachable")\n\n'
    repo.write("test_parcel.py", FILES["test_parcel.py"].replace(WEIGHT_TEST, test))
    repo.commit("Need the depot")


def fixed_paths(chain):
    return [change.path for change in chain.fix.files]
