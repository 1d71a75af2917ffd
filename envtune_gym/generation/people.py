"""The invented people of generated tasks."""

from typing import NamedTuple

from envtune_gym.generation.draw import Draw, pool

FIRST_NAMES = pool("""
    Ana Ben Chen Dara Eli Farah Gus Hana Ivan Jo Kofi Lena Mateo Amir Bea Carlos Dina Emil Fatima Gita
    Hugo Ines Jonas Kira Luis Mona Nils Olga Pablo Rosa Sami Tess Umar Vera Wen Yara Zoe Aldo Bruno Cleo
    Diego Elsa Femi Greta Hiro Iris Jamal Kaya
    Noor Oskar Priya Quinn Rafa Sana Tomas Uma Viktor Wanda Xavi Yusuf Zara Anouk Bashir Cora
""")
LAST_NAMES = pool("""
    Adler Bose Costa Diaz Evans Fischer Garcia Haddad Ito Jensen Khan Lopez Meyer Novak Okafor Park Reyes
    Silva Tanaka Usman Vogel Walsh Young Zhang
    Abara Brandt Cruz Dubois Eze Farouk Grant Holm
""")
HOME_TOWNS = pool("Rivermist Stonebrook Maplecrest Silverpine Oakendale Willowbend Autumnville Pinehaven")
_PASSWORD_WORDS = pool("maple river comet tiger cedar orbit pearl delta ember lotus quartz falcon")


class Person(NamedTuple):
    """The user. They have the same username and password everywhere."""

    first_name: str
    last_name: str
    username: str
    password: str

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}"


def sample_person(draw: Draw) -> Person:
    first, last = draw.fresh(FIRST_NAMES), draw.word(LAST_NAMES)
    username = draw.choice((f"{first}_{last}", f"{first[0]}{last}", f"{first}{draw.randint(10, 99)}")).lower()
    return Person(first, last, username, f"{draw.word(_PASSWORD_WORDS).title()}{draw.randint(100, 9999)}")
