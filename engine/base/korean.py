"""Takes the particles and the commonest endings off a Korean word, by their spelling alone."""

from hardwon.engine.base.patterns import pattern

# Some particles have one form after a consonant and another after a vowel. That tells them from a noun's own end.
_AFTER_CONSONANT = "이라는 이라고 으로서 으로써 이에요 으로 이나 이랑 이란 은 이 을 과"
_AFTER_VOWEL = "라는 라고 로서 로써 예요 는 가 를 와 로 랑"
_AFTER_EITHER = "입니다 에서 에게 한테 부터 까지 보다 처럼 마다 조차 밖에 이다 이며 의 에 도 만 들"
PARTICLES = frozenset(f"{_AFTER_CONSONANT} {_AFTER_VOWEL} {_AFTER_EITHER}".split())
_LONGEST_PARTICLE = 3
_MOST_PARTICLES = 3
_ALSO_IN_NOUNS = "가과도로와의이"
# Common nouns that read as one syllable and a particle.
_NOUNS = frozenset(
    "추가 대가 부가 초가 휴가 결과 경과 통과 성과 속도 빈도 강도 온도 정도 시도 의도 용도 지도 제도 한도 각도 유도 "
    "정의 주의 회의 동의 문의 합의 논의 임의 질의 협의 편의 거의 길이 높이 깊이 넓이 같이 없이 많이 종이 회로 바로 "
    "밀도 주로 서로 새로 가로 세로 도로 미만 불만 다만 마을 가을 핸들 번들".split()
)
# These make a verb of a noun: "to deploy" and "was deployed" of "deployment".
_VERB_ENDING = pattern(
    r"(?<=..)(?:[하되](?:다|고|지|지만|면|면서|는|는데|기|게|며|여|려면|려고|도록|나요|세요|었다|었습니다)"
    r"|[한된]다|[합됩]니다|[했됐](?:다|고|는데|어|어요|던|을|습니다)|[해돼](?:야|서|요|도|줘|주세요)|된|될)$"
)
_NO_FINAL, _FINAL_RIEUL = 0, 8


def without_particles(word: str) -> str:
    """Return the bare word. It is only a guess where one syllable is left."""
    for count in range(_MOST_PARTICLES):
        bare = _without_one_particle(word)
        # In "온도를", only the last syllable is a particle, though the one before is spelt like one.
        if bare == word or (count and len(bare) == 1 and word[1] in _ALSO_IN_NOUNS):
            break
        word = bare
    return _VERB_ENDING.sub("", word)


def _without_one_particle(word: str) -> str:
    if word in _NOUNS:
        return word
    for length in range(min(_LONGEST_PARTICLE, len(word) - 1), 0, -1):
        stem, particle = word[:-length], word[-length:]
        if particle in PARTICLES and _can_follow(stem[-1], particle):
            return stem
    return word


def _can_follow(syllable: str, particle: str) -> bool:
    # Unicode orders the syllables by their parts, with 28 choices for the final consonant.
    final = (ord(syllable) - 0xAC00) % 28
    if particle in _AFTER_VOWEL.split():
        return final == _NO_FINAL or (final == _FINAL_RIEUL and particle.startswith("로"))
    return final != _NO_FINAL or particle not in _AFTER_CONSONANT.split()
