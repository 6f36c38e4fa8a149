"""Checks that what search uses still agrees with what is stored, and that the models can be used."""

import hashlib
import os
from typing import Any

from hardwon.engine.base.home import Home
from hardwon.engine.base.scripts import is_mostly_latin
from hardwon.engine.base.settings import has_chosen
from hardwon.engine.base.text import counted
from hardwon.engine.curator.chat_model import plan_notice, why_no_chat
from hardwon.engine.embeddings.builtin import is_fetched, model_folder, why_no_runtime
from hardwon.engine.embeddings.loading import why_no_model
from hardwon.engine.embeddings.models import BUILTIN, LOCAL_MODELS, MULTILINGUAL, LocalModel
from hardwon.engine.health.check import Check, Finding, fail, finding_from_error, ok, warn
from hardwon.engine.store.database import rows
from hardwon.engine.store.first_run import has_declined_model
from hardwon.engine.store.store import Store
from hardwon.engine.store.vectors import count_unembedded, stored_vector_space, why_no_extension
from hardwon.engine.store.word_index import STRAY_VECTORS, STRAY_WORDS, UNINDEXED, last_indexed_event

# More than this takes long enough for a search to be kept waiting.
_MANY_WAITING = 5_000
_MUCH_IN_OTHER_SCRIPTS, _FEWEST_IN_OTHER_SCRIPTS = 0.2, 5
_LATEST_WORDS = """
SELECT * FROM (SELECT content ->> 'headline' FROM notes WHERE status = 'active' ORDER BY seq DESC LIMIT 200)
UNION ALL SELECT * FROM (
    SELECT substr(body, 1, 300) FROM events WHERE seq > (SELECT max(seq) FROM events) - 20000
    AND iif(kind = 'turn' AND detail != '', detail ->> 'by' = 'person', 0) ORDER BY seq DESC LIMIT 500
)
"""


def check_index(store: Store) -> Check:
    with store.reading() as db:
        held, missing, stray, stray_vectors, waiting = (
            db.execute(f"SELECT count(*) FROM ({sql})").get
            for sql in (
                "SELECT 1 FROM words_docsize",
                UNINDEXED,
                STRAY_WORDS,
                STRAY_VECTORS,
                f"SELECT 1 FROM events WHERE seq > {last_indexed_event(db)}",
            )
        )
        unembedded = stored_vector_space(db) and count_unembedded(db)
    findings: list[Finding] = []
    if missing or stray or stray_vectors:
        detail = f"It lacks {missing:,} of what is stored, and lists {stray + stray_vectors:,} that no longer exist."
        findings.append(fail(detail, "Run `hardwon sync --rebuild`."))
    else:
        findings.append(ok(f"It agrees with the data: {counted(held, 'event')} and notes." if held else "It is empty."))
    if waiting > _MANY_WAITING:
        findings.append(warn(f"The next search must first add {counted(waiting, 'event')}.", "Run `hardwon sync`."))
    elif waiting:
        findings.append(ok(f"The next search adds {counted(waiting, 'event')}."))
    if unembedded:
        findings.append(ok(f"The next sync makes {counted(unembedded, 'vector')}."))
    facts = {"indexed": held, "waiting": waiting, "missing": missing, "stray": stray + stray_vectors}
    return Check("index", "Search index", tuple(findings), facts)


def check_embeddings(home: Home, settings: dict[str, Any], store: Store | None) -> Check:
    """`store` is None if it cannot be read."""
    choice, title = settings["models.embeddings"], "Embedding model"
    if choice == "none":
        return Check("embeddings", title, (ok("Off, so search goes by keyword."),), is_idle=True)
    model = LOCAL_MODELS.get(choice)
    if model and (cause := why_no_runtime()):
        return Check("embeddings", title, (ok(cause),), is_idle=True)
    if model is BUILTIN and store and not (settings["models.folder"] or is_fetched(home, BUILTIN)):
        with store.reading() as db:
            if has_declined_model(db):
                detail = "You declined it, so search goes by keyword. `hardwon sync` offers it again."
                return Check("embeddings", title, (ok(detail),), is_idle=True)
    # Once loaded, a model keeps its memory. A fetched one is known by its checksums instead.
    if model and not settings["models.folder"] and is_fetched(home, model):
        cause = why_no_extension() or _why_damaged(model_folder(home, model), model)
    else:
        cause = why_no_model(home)
    name = {BUILTIN.choice: "The built-in model", MULTILINGUAL.choice: "The multilingual model"}.get(choice, choice)
    findings = [finding_from_error(cause, "warn") if cause else ok(f"{name} is ready.")]
    if model is BUILTIN and store and (share := _share_in_other_scripts(store)) >= _MUCH_IN_OTHER_SCRIPTS:
        detail = f"{share:.0%} of the latest notes and prompts are not in Latin script, so only their words find them."
        setting = f'models.embeddings = "{MULTILINGUAL.choice}" in {home.config_file}'
        remedy = f"Set {setting}, and run `hardwon sync` to fetch that model ({MULTILINGUAL.size / 1e6:.0f} MB)."
        # Whoever has named the built-in model is not warned of it again.
        findings.append(ok(f"{detail} {remedy}") if has_chosen(home, "models.embeddings") else warn(detail, remedy))
    return Check("embeddings", title, tuple(findings))


def _share_in_other_scripts(store: Store) -> float:
    with store.reading() as db:
        texts = [text for (text,) in rows(db, _LATEST_WORDS) if any(map(str.isalpha, text))]
    others = sum(not is_mostly_latin(text) for text in texts)
    return others / len(texts) if others >= _FEWEST_IN_OTHER_SCRIPTS else 0


def _why_damaged(folder: str, model: LocalModel) -> str:
    for part in model.files:
        with open(os.path.join(folder, part.name), "rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != part.sha256:
                return f"The model's {part.name} is damaged. Remove {folder}, and run `hardwon sync`."
    return ""


def check_chat(home: Home, settings: dict[str, Any]) -> Check:
    choice, title = settings["models.chat"], "Chat model"
    if choice == "none":
        return Check("chat", title, (ok("Off, so the curator works by rules alone."),), is_idle=True)
    cause = why_no_chat(home)
    notice = plan_notice(choice)
    state = f"{choice} is installed. {notice}" if notice else f"{choice} is ready."
    return Check("chat", title, (finding_from_error(cause, "warn") if cause else ok(state),))
