"""A word is found in any script, however it is joined to its neighbours and whichever way it was typed."""

import re
import unicodedata

import pytest

from hardwon.engine.base.korean import without_particles
from hardwon.engine.base.terms import is_too_long
from hardwon.engine.base.text_matching import find_spans, needle_of
from hardwon.engine.memories.filters import NOTE_FIELDS, Filter
from hardwon.engine.memories.pages import count_notes
from hardwon.engine.search.search import search
from hardwon.engine.search.sessions import rank_sessions
from hardwon.engine.sessions.browsing import find_in_session
from hardwon.engine.store import word_index
from hardwon.engine.store.database import rows
from hardwon.engine.store.migrations import scripts as migration
from tests.hooks.mcp.client import serving
from tests.support.cli import ask, run
from tests.support.disk import on_disk
from tests.support.sessions import note, say, turn


def decomposed(text):
    return unicodedata.normalize("NFD", text)


# Each text, with words that find it and no other.
TEXTS = {
    "ต้องสำรองฐานข้อมูลก่อนอัปเกรดทุกครั้ง": ["ฐานข้อมูล", "สำรอง", "อัปเกรด"],
    "เก็บราคาเป็นสตางค์เสมอ": ["ราคา", "สตางค์"],
    "รีสตาร์ทNginxเมื่อไฟดับ": ["nginx", "ไฟ", "ดับ"],
    "ຕ້ອງກວດລະຫັດຜ່ານກ່ອນເຂົ້າລະບົບ": ["ລະຫັດຜ່ານ", "ລະບົບ"],
    "ត្រូវបម្រុងទុកទិន្នន័យរាល់ថ្ងៃ": ["ទិន្នន័យ", "ថ្ងៃ"],
    "ពាក្យ\u200bសម្ងាត់\u200bផុតកំណត់": ["ពាក្យសម្ងាត់"],
    "စကားဝှက်ကိုလစဉ်ပြောင်းပါ": ["စကားဝှက်", "ပြောင်း"],
    "ཡིག་ཆ་ཉར་ཚགས་བྱེད་དགོས།": ["ཡིག་ཆ", "ཉར་ཚགས"],
    "修复数据库连接的死锁": ["数据库", "连接", "锁"],
    "升级Kafka之前先停止消费者": ["kafka", "消费者"],
    "デプロイ後にキャッシュを削除する": ["キャッシュ", "ｷｬｯｼｭ", "削除", decomposed("デプロイ")],
    "𠮷野家の注文は時々ｻｰﾊﾞｰで失敗する": ["𠮷野家", "時々", "サーバー"],
    "ＰｏｓｔｇｒｅＳＱＬの設定": ["postgresql"],
    "Rotate the Vault token": ["ＶＡＵＬＴ"],
    "캐시 만료 시간은 5분": ["캐시를", "캐시가", "만료는", "시간", decomposed("캐시")],
    "결제를 Stripe에서 처리한다": ["결제", "결제는", "stripe", "처리"],
    decomposed("환불은 관리자가 승인"): ["환불", "관리자에게"],
    "기본 값을 바꾸지 않는다": ["값", "값은"],
    "키 교체는 분기마다": ["키를", "교체"],
    "डेटाबेस का काम रात में होता है": ["डेटाबेस", "काम"],
    "Redisको मेमोरी कम दें": ["redis", "मेमोरी"],
    "கடவுச்சொல்லை மாற்றவும்": ["கடவுச்சொல்"],
    "اِحْفَظْ كَلِمَةَ المُرُورِ": ["كلمة", "المرور", "إحفظ"],
    "تحديث الخادم ليلا": ["تَحْدِيث"],
    "שָׁלוֹם לַשֶּׁרֶת": ["שלום"],
    decomposed("Le café ferme à côté"): ["café", "CÔTÉ"],
    "Die Straße prüft größeBerechnen": ["Straße", "PRÜFT", "berechnen"],
}
CASES = [(query, text) for text, queries in TEXTS.items() for query in queries]
# Each has the letters of a stored word with other vowels, or only a part of one.
STRANGERS = ["ราคี", "ไฝ", "ข่อมุล", "कीम", "डीटीबस", "ཡག", "키보드", "시계를", "결과", "死机", "キャンセル"]


def found(store, person, query):
    return [hit.memory.id for hit in search(store, person, query, keyword=True).hits]


@pytest.fixture
def notes(agent):
    return {text: note(agent, text) for text in TEXTS}


def test_search_finds_each_word_and_nothing_else(store, person, notes):
    assert [query for query, text in CASES if found(store, person, query) != [notes[text]]] == []
    assert [query for query in STRANGERS if found(store, person, query)] == []


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("Stripe로 결제", "결제를 Stripe에서 처리한다"),
        ("캐시가 만료되면", "캐시 만료 시간은 5분"),
        ("キャッシュの削除", "デプロイ後にキャッシュを削除する"),
        ("数据库的死锁", "修复数据库连接的死锁"),
        ("สำรองข้อมูล", "ต้องสำรองฐานข้อมูลก่อนอัปเกรดทุกครั้ง"),
    ],
)
def test_a_phrase_is_found_in_other_grammar(store, person, notes, query, text):
    assert found(store, person, query) == [notes[text]]


def test_a_sentence_without_spaces_is_no_long_query():
    sentence = "ต้องสำรองฐานข้อมูลก่อนอัปเกรดทุกครั้งและรีสตาร์ทเซิร์ฟเวอร์หลังเที่ยงคืน"
    assert not is_too_long(sentence) and is_too_long("".join(map(chr, range(0x4E00, 0x4F00))))


WITH_PARTICLES = "캐시를:캐시 서버에서는:서버 파일로:파일 값으로:값 사용자들에게:사용자 배포했다:배포 온도를:온도"


@pytest.mark.parametrize("pair", WITH_PARTICLES.split())
def test_a_korean_word_loses_its_particles(pair):
    word, bare = pair.split(":")
    assert without_particles(word) == bare


@pytest.mark.parametrize("word", "경로 평가 차이 효과 디스플레이 추가 결과 속도 접근권한".split())
def test_a_korean_noun_keeps_an_end_that_only_looks_like_a_particle(word):
    assert without_particles(word) == word


def test_a_session_is_found_and_its_excerpt_shows_the_word(agent, store, person):
    for number, text in enumerate(TEXTS):
        turn(agent.other(f"s{number}"), "ลองดู" * 60 + text + " and so on" * 30, by_person=True)
    for query, text in CASES:
        best = rank_sessions(store, person, query, keyword=True)[0]
        assert best.session.id == f"s{list(TEXTS).index(text)}" and text in best.excerpt, query
        assert find_in_session(store, person, best.session.id, query).total() == 1, query


def test_a_filter_finds_each_word(store, person, notes):
    counts = {query: count_notes(store, person, Filter.parse(query, NOTE_FIELDS))[0] for query, _ in CASES}
    assert [query for query, count in counts.items() if count != 1] == []
    assert count_notes(store, person, Filter.parse("!캐시를", NOTE_FIELDS)) == (len(TEXTS) - 1, len(TEXTS))


@pytest.mark.parametrize(
    ("text", "typed", "shown"),
    [
        (decomposed("un café noir"), "CAFÉ", decomposed("café")),
        (decomposed("그 캐시 만료"), "캐시를", decomposed("캐시")),
        ("Straße ｻｰﾊﾞｰ ＡＰＩ", "サーバー api", "ｻｰﾊﾞｰ ＡＰＩ"),
        ("اِحْفَظْ كَلِمَةَ", "كلمة", "كَلِمَةَ"),
        ("ต้องสำรองฐาน", "สำรอง", "สำรอง"),
    ],
)
def test_a_highlight_covers_the_word_as_it_is_written(text, typed, shown):
    assert [text[start:end] for start, end in find_spans(text, needle_of(typed))] == [shown]


async def test_an_agent_finds_them_too(agent, repo, notes):
    turn(agent, "ช่วยย้ายเซิร์ฟเวอร์ไปสิงคโปร์", by_person=True)
    async with serving(repo.path) as tools:
        assert "캐시 만료" in await tools.text("search", query="캐시를")
        assert "สิงคโปร์" in await tools.text("sessions", query="เซิร์ฟเวอร์")


LONG_THAI = "เมื่อวานลูกค้าโทรมาแจ้งว่าหน้าเว็บโหลดช้ามากจนกดสั่งซื้อไม่ได้{}ทีมขายอยากได้รายงานสรุปยอดประจำเดือนภายในวันศุกร์นี้"


@pytest.mark.parametrize(
    ("trigger", "prompt", "other"),
    [
        ("ฐานข้อมูล", "ช่วยอัปเกรดฐานข้อมูลให้หน่อย", "ช่วยอ่านข้อความให้หน่อย"),
        ("ฐานข้อมูล", LONG_THAI.format("น่าจะเป็นที่ฐานข้อมูล"), LONG_THAI.format("")),
        ("ទិន្នន័យ", "សូមលុបទិន្នន័យចាស់", "សូមលុបរូបភាពចាស់"),
        ("캐시 만료", "캐시가 만료되면 어떻게 되지", "캐시를 지워줘"),
        ("배포를", "오늘 배포 해줘", "오늘 배송 해줘"),
        ("키", "키를 바꿔줘", "키보드를 바꿔줘"),
        ("Redis 설정", "Redis의 설정을 바꿔줘", "Redis를 지워줘"),
        ("キャッシュ削除", "キャッシュを削除して", "キャッシュを調べて"),
        ("काम", "यह काम पूरा करो", "यह कम करो"),
        ("كلمة المرور", "غيّر كَلِمَةَ المُرُورِ", "غيّر كلمة البحث"),
    ],
)
def test_a_trigger_is_heard_within_a_sentence(agent, trigger, prompt, other):
    say(agent, "start on the work")
    note(agent, "Ask the owner first", triggers=(trigger,))
    assert say(agent, other) is None
    assert "Ask the owner first" in say(agent, prompt)


def test_a_thai_note_is_heard_for_its_subject_and_not_for_its_grammar(agent):
    say(agent, "start on the work")
    note(agent, "ต้องสำรองฐานข้อมูลก่อนอัปเกรดทุกครั้ง")
    for prompt in ("ต้องรันเทสต์ก่อนทุกครั้ง", "ช่วยแก้ข้อความหน้าแรก", "อัปโหลดรูปไม่ได้", LONG_THAI.format("")):
        assert say(agent, prompt) is None, prompt
    assert "สำรอง" in say(agent, "ช่วยอัปเกรดฐานข้อมูลให้หน่อย")


def test_a_short_prompt_with_vowel_signs_is_no_mere_reply(agent, repo):
    say(agent, "कैश मिटा दो")
    assert [session["title"] for session in ask(repo, "sessions")["sessions"]] == ["कैश मिटा दो"]


def as_first_released(text):
    """Version 0.1.0 split only Chinese, Japanese and Korean, and these into pairs alone."""

    def pairs(run):
        return f" {' '.join(run[0][at : at + 2] for at in range(max(1, len(run[0]) - 1)))} "

    return re.sub(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+", pairs, unicodedata.normalize("NFKC", text))


@pytest.fixture
def upgraded(agent, store, monkeypatch):
    """A store with a note and a turn of each text, indexed the old way and just migrated."""
    with monkeypatch.context() as earlier:
        earlier.setattr(word_index, "expand_for_index", as_first_released)
        for text in TEXTS:
            note(agent, text)
            turn(agent.other("old"), f"{text} at last", by_person=True)
        note(agent, "Ask the owner first", triggers=("ลูกค้า",))
        turn(agent.other("old"), "It passes ✓ → done", by_person=True)
        word_index.index_new_events(store)
    with store.writing() as db:
        db.execute(migration.SQL)


def test_an_upgrade_indexes_anew_only_the_rows_that_need_it(store, person, upgraded, monkeypatch):
    indexed, expand = [], word_index.expand_for_index
    monkeypatch.setattr(word_index, "expand_for_index", lambda text: indexed.append(text) or expand(text))
    monkeypatch.setattr(word_index, "_BATCH", 4)
    monkeypatch.setattr(word_index, "_LOOKED_OVER", 7)
    assert [query for query, _ in CASES if len(found(store, person, query)) != 2] == []
    assert not [text for text in indexed if "Vault" in text or "passes" in text]
    assert not word_index.reindex_some_old_rows(store)


def test_the_first_prompt_after_an_upgrade_hears_a_trigger(agent, upgraded):
    assert "Ask the owner first" in say(agent, "ช่วยลบลูกค้าเก่า")


@pytest.mark.parametrize("is_reindexed", [False, True])
def test_a_forget_leaves_no_token_old_or_new(repo, store, upgraded, is_reindexed):
    if is_reindexed:
        word_index.index_new_events(store)
    for value in ("ฐานข้อมูล", "관리자", "डेटाबेस"):
        assert run(repo, "forget", value, "--yes").exit_code == 0
    # A whole run of the old index, and then pairs and a word of the new.
    tokens = ["ารองฐานข", "관리", "리자", "ฐาน", word_index.expand_for_index("डेटाबेस").strip()]
    assert on_disk(store.home.data, [*tokens, "สตางค์"]) == ["สตางค์"]
    with store.reading() as db:
        db.execute("CREATE VIRTUAL TABLE temp.tokens USING fts5vocab (main, words, row)")
        assert not rows(db, "SELECT term FROM tokens WHERE instr(term, 'ฐาน') OR term IN ('관리', '리자')")


def test_a_forget_minds_vowel_points_and_takes_no_other_spelling_for_a_trace(repo, store, person, notes):
    assert run(repo, "forget", "كلمة", "--yes").exit_code == 0
    assert run(repo, "forget", "كَلِمَةَ", "--yes").exit_code == 0
    assert found(store, person, "كلمة") == []
    assert on_disk(store.home.data, [word_index.expand_for_index("كلمة").strip()]) == []


def test_a_request_without_spaces_gets_the_brief_that_a_missed_start_did_not(agent):
    note(agent, "Prices are in cents", pinned=True)
    assert say(agent, "好的") is None
    assert "Prices are in cents" in say(agent, "请修复导出功能的超时")
