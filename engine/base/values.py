"""The base of the values that every hook call builds. `dataclasses` would add a fifth to the time of each."""


class Value:
    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"
